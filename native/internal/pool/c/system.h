/* What the pool needs of the system.
 *
 * Reading the system's headers would take a quarter of the pool's compile time. On 64-bit x86 and Arm, Linux's C libraries
 * agree on the few declarations below, given room to spare in each opaque type. A test compares them with the headers. */
#if defined __linux__ && defined __LP64__ && (defined __x86_64__ || defined __aarch64__)
typedef __INT32_TYPE__ int32_t;
typedef __INT64_TYPE__ int64_t;
typedef __UINT32_TYPE__ uint32_t;
typedef __UINT64_TYPE__ uint64_t;
typedef unsigned long size_t, pthread_t;
typedef int clockid_t;
typedef struct { long opaque[16]; } pthread_attr_t, sem_t, sigset_t;
struct timespec { long tv_sec, tv_nsec; };
enum { CLOCK_MONOTONIC = 1, CLOCK_THREAD_CPUTIME_ID = 3, _SC_NPROCESSORS_ONLN = 84, SIG_SETMASK = 2 };
enum { SIGILL = 4, SIGTRAP = 5, SIGBUS = 7, SIGFPE = 8, SIGSEGV = 11, SIGSYS = 31 };

int clock_gettime(clockid_t, struct timespec *);
int getpid(void);
long sysconf(int);
int sched_getcpu(void);
int sched_getaffinity(int, size_t, void *);
int sigfillset(sigset_t *);
int sigdelset(sigset_t *, int);
int sem_init(sem_t *, int, unsigned);
int sem_post(sem_t *);
int sem_wait(sem_t *);
int pthread_attr_init(pthread_attr_t *);
int pthread_attr_destroy(pthread_attr_t *);
int pthread_attr_getstacksize(const pthread_attr_t *, size_t *);
int pthread_attr_setstacksize(pthread_attr_t *, size_t);
int pthread_create(pthread_t *, const pthread_attr_t *, void *(*)(void *), void *);
int pthread_getcpuclockid(pthread_t, clockid_t *);
int pthread_setaffinity_np(pthread_t, size_t, const void *);
int pthread_sigmask(int, const sigset_t *, sigset_t *);
#else
#define _GNU_SOURCE
#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <signal.h>
#include <stdint.h>
#include <time.h>
#include <unistd.h>
#endif
#include <stdbool.h>

#ifdef __APPLE__
#include <dispatch/dispatch.h>
typedef dispatch_semaphore_t semaphore;
#define semaphore_init(s) (*(s) = dispatch_semaphore_create(0))
#define semaphore_up(s) dispatch_semaphore_signal(*(s))
#define semaphore_down(s) dispatch_semaphore_wait(*(s), DISPATCH_TIME_FOREVER)
#else
typedef sem_t semaphore;
#define semaphore_init(s) sem_init(s, 0, 0)
#define semaphore_up sem_post
#define semaphore_down(s) while (sem_wait(s) != 0)
#endif
