/* The thread pool.
 *
 * A job's tasks are cut into one contiguous share for each thread, the same on every call, so that a thread meets the
 * data that it cached last time. The caller is thread 0. A thread claims from the front of its own share, then from the
 * back of the others'. The caller waits for claimed tasks only, so a worker that is asleep or has lost its CPU holds
 * nothing up: its share is stolen.
 *
 * A worker may therefore arrive any number of jobs late. That is safe because one word says all that a claim depends on,
 * and because a job's description is read only after a claim, when the job cannot end or change.
 */
#define _GNU_SOURCE
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <time.h>
#include <unistd.h>

#ifdef __APPLE__
#include <dispatch/dispatch.h>
typedef dispatch_semaphore_t semaphore;
static void semaphore_init(semaphore *s) { *s = dispatch_semaphore_create(0); }
static void semaphore_up(semaphore *s) { dispatch_semaphore_signal(*s); }
static void semaphore_down(semaphore *s) { dispatch_semaphore_wait(*s, DISPATCH_TIME_FOREVER); }
#else
#include <semaphore.h>
typedef sem_t semaphore;
static void semaphore_init(semaphore *s) { sem_init(s, 0, 0); }
static void semaphore_up(semaphore *s) { sem_post(s); }
static void semaphore_down(semaphore *s) { while (sem_wait(s) != 0) {} }
#endif

enum {
    LINE = 128,               /* two cache lines, which x86 prefetches as a pair */
    WORKER_SPIN_NS = 200000,  /* for the next job */
    CALLER_SPIN_NS = 2000000, /* for the last task: longer, as waking the caller delays the result */
    STACK_BYTES = 8 << 20,
    POSITION_BITS = 24,
};

typedef void (*uir_task)(int32_t task, int32_t worker, void *ctx);

struct job {
    uir_task body;
    void *ctx;
    int32_t tasks;
    int32_t shift; /* a position stands for 1 << shift tasks, so that any count fits POSITION_BITS */
};

struct thread {
    /* One line carries a job to its thread. */
    _Alignas(LINE) _Atomic uint64_t share; /* see make_share */
    _Atomic uint32_t posted;               /* counts the jobs given to this thread */
    _Atomic int32_t asleep;                /* whoever clears it owes one semaphore_up */
    _Atomic int32_t cpu;                   /* where the thread last ran */
    _Atomic int32_t avoids;                /* the CPU that it is kept off, or -1 */
    struct job job;

    _Alignas(LINE) semaphore bell;
    pthread_t handle;
};

static struct thread threads[MAX_THREADS];
static struct { _Alignas(LINE) _Atomic int32_t positions; } unfinished;
static struct {
    _Alignas(LINE) _Atomic int32_t busy;
    int32_t started; /* threads, the caller included */
    int32_t cpus;
} pool;
static struct {
    _Alignas(LINE) _Atomic int32_t caller_cpu;
    _Atomic int32_t crowded; /* the job has more threads than there are CPUs, so spinning would starve one */
} hints;

#define PEEK(variable) atomic_load_explicit(&(variable), memory_order_relaxed)
#define POKE(variable, value) atomic_store_explicit(&(variable), value, memory_order_relaxed)

/* Leaves the line shared when the value is not new. */
static void update(_Atomic int32_t *variable, int32_t value) {
    if (PEEK(*variable) != value) POKE(*variable, value);
}

/* A share is the unclaimed positions [first, end) and the number of threads that may claim them. */
static inline uint64_t make_share(uint64_t first, uint64_t end, uint64_t team) {
    return first | end << POSITION_BITS | team << 2 * POSITION_BITS;
}
static inline int32_t share_first(uint64_t share) { return share & ((1 << POSITION_BITS) - 1); }
static inline int32_t share_end(uint64_t share) { return share_first(share >> POSITION_BITS); }
static inline int32_t share_team(uint64_t share) { return share >> 2 * POSITION_BITS; }

#ifdef __linux__
static int32_t current_cpu(void) { return sched_getcpu(); }

static int32_t count_cpus(void) {
    cpu_set_t allowed;
    return sched_getaffinity(getpid(), sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : sysconf(_SC_NPROCESSORS_ONLN);
}

/* Keeps a worker off one CPU. Linux likes to wake a thread on its waker's CPU, above all in a
 * virtual machine, and the two then take turns there while another CPU idles. */
static void keep_off(struct thread *worker, int32_t cpu) {
    if (PEEK(worker->avoids) == cpu) return;
    POKE(worker->avoids, cpu);
    cpu_set_t allowed;
    if (sched_getaffinity(getpid(), sizeof allowed, &allowed) != 0) return;
    if (cpu >= 0) CPU_CLR(cpu, &allowed);
    pthread_setaffinity_np(worker->handle, sizeof allowed, &allowed);
}
#else
static int32_t current_cpu(void) { return -1; }
static int32_t count_cpus(void) { return sysconf(_SC_NPROCESSORS_ONLN); }
static void keep_off(struct thread *worker, int32_t cpu) { (void)worker, (void)cpu; }
#endif

static int64_t now_ns(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000000000LL + now.tv_nsec;
}

struct spin {
    int64_t budget_ns, deadline_ns;
    uint32_t turns;
};

/* Idles for a moment, or returns false when it is time to sleep. A short wait never reads the clock. */
static inline bool keep_spinning(struct spin *spin) {
#if defined(__x86_64__)
    __builtin_ia32_pause();
#elif defined(__aarch64__)
    __asm__ volatile("isb");
#endif
    if (++spin->turns % 64 != 0) return true;
    if (PEEK(hints.crowded)) return false;
    if (spin->deadline_ns == 0) spin->deadline_ns = now_ns() + spin->budget_ns;
    return now_ns() < spin->deadline_ns;
}

static void wake(struct thread *thread) {
    if (atomic_load(&thread->asleep) && atomic_exchange(&thread->asleep, 0)) semaphore_up(&thread->bell);
}

/* Follows setting asleep and then looking once more: sleeps, unless that look found the wait over. */
static void sleep_unless(bool over, struct thread *self) {
    if (!over || !atomic_exchange(&self->asleep, 0)) semaphore_down(&self->bell);
}

/* Sleepers are woken along a binary tree, so that no thread makes more than two system calls for it. */
static void wake_children(int32_t parent, int32_t team) {
    for (int32_t child = 2 * parent + 1; child <= 2 * parent + 2 && child < team; child++) {
        struct thread *worker = &threads[child];
        uint64_t share = PEEK(worker->share);
        if (!atomic_load(&worker->asleep) || share_first(share) == share_end(share)) continue;
        keep_off(worker, PEEK(hints.caller_cpu));
        wake(worker);
    }
}

/* Runs what is left of one share, as thread self. A claim takes an eighth, so a loop of a million short iterations
 * costs about a hundred claims, and a few long tasks are still claimed one by one. */
static void drain(struct thread *owner, int32_t self) {
    int32_t done = 0;
    uint64_t share = PEEK(owner->share);
    while (share_first(share) < share_end(share) && self < share_team(share)) {
        int32_t count = (share_end(share) - share_first(share) + 7) / 8;
        bool own = owner == &threads[self];
        int64_t first = own ? share_first(share) : share_end(share) - count;
        uint64_t rest = own ? share + count : share - make_share(0, count, 0);
        if (!atomic_compare_exchange_weak(&owner->share, &share, rest)) continue;

        struct job job = owner->job;
        int64_t end = (first + count) << job.shift;
        if (end > job.tasks) end = job.tasks;
        for (int64_t task = first << job.shift; task < end; task++) job.body(task, self, job.ctx);
        done += count;
        share = rest;
    }
    if (done > 0 && atomic_fetch_sub(&unfinished.positions, done) == done && self != 0) wake(&threads[0]);
}

static void take_part(int32_t self, int32_t team) {
    wake_children(self, team);
    for (int32_t owner = self; owner < team; owner++) drain(&threads[owner], self);
    for (int32_t owner = 0; owner < self; owner++) drain(&threads[owner], self);
}

static void *work(void *argument) {
    struct thread *self = argument;
    for (uint32_t seen = 0;;) {
        struct spin spin = {.budget_ns = WORKER_SPIN_NS};
        while (atomic_load(&self->posted) == seen) {
            if (keep_spinning(&spin)) continue;
            atomic_store(&self->asleep, 1);
            sleep_unless(atomic_load(&self->posted) != seen, self);
        }
        seen = atomic_load(&self->posted);
        take_part(self - threads, share_team(PEEK(self->share)));
        update(&self->cpu, current_cpu());
    }
    return 0;
}

static bool start_worker(struct thread *worker) {
    semaphore_init(&worker->bell);
    POKE(worker->avoids, -1);
    POKE(worker->cpu, current_cpu()); /* where a new thread may well be queued */

    pthread_attr_t attributes;
    size_t stack_bytes = 0;
    pthread_attr_init(&attributes);
    pthread_attr_getstacksize(&attributes, &stack_bytes);
    if (stack_bytes < STACK_BYTES) pthread_attr_setstacksize(&attributes, STACK_BYTES);

    /* The host's signals belong on the host's threads. Only a worker's own faults may reach it. */
    static const int faults[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGSYS};
    sigset_t blocked, before;
    sigfillset(&blocked);
    for (size_t i = 0; i < sizeof faults / sizeof *faults; i++) sigdelset(&blocked, faults[i]);
    pthread_sigmask(SIG_SETMASK, &blocked, &before);
    bool started = pthread_create(&worker->handle, &attributes, work, worker) == 0;
    pthread_sigmask(SIG_SETMASK, &before, 0);
    pthread_attr_destroy(&attributes);
    return started;
}

/* Starts workers as they are first needed, and returns how many threads the job gets. */
static int32_t gather(int32_t wanted) {
    if (pool.started == 0) {
        semaphore_init(&threads[0].bell);
        pool.cpus = count_cpus();
        pool.started = 1;
    }
    while (pool.started < wanted && start_worker(&threads[pool.started])) pool.started++;
    return pool.started < wanted ? pool.started : wanted;
}

static void post(struct job job, int32_t team) {
    int32_t cpu = current_cpu();
    update(&hints.caller_cpu, cpu);
    update(&hints.crowded, team > pool.cpus);

    int64_t positions = ((job.tasks - 1) >> job.shift) + 1;
    POKE(unfinished.positions, positions);
    for (int32_t i = team - 1; i >= 0; i--) {
        struct thread *thread = &threads[i];
        uint64_t share = make_share(positions * i / team, positions * (i + 1) / team, team);
        thread->job = job;
        atomic_store_explicit(&thread->share, share, memory_order_release);
        atomic_store_explicit(&thread->posted, PEEK(thread->posted) + 1, memory_order_release);
    }
    atomic_thread_fence(memory_order_seq_cst); /* posted is seen before asleep is read */
    for (int32_t i = 1; i < team; i++)
        if (PEEK(threads[i].cpu) == cpu) keep_off(&threads[i], cpu); /* the caller has moved onto this worker's CPU */
}

static void await_finish(void) {
    struct spin spin = {.budget_ns = CALLER_SPIN_NS};
    while (atomic_load(&unfinished.positions) != 0) {
        if (keep_spinning(&spin)) continue;
        atomic_store(&threads[0].asleep, 1);
        sleep_unless(atomic_load(&unfinished.positions) == 0, &threads[0]);
    }
}

void uir_pool_run(int32_t team, int32_t tasks, uir_task body, void *ctx) {
    if (team > tasks) team = tasks;
    if (team > MAX_THREADS) team = MAX_THREADS;
    if (team <= 1 || atomic_exchange_explicit(&pool.busy, 1, memory_order_acquire)) {
        for (int32_t task = 0; task < tasks; task++) body(task, 0, ctx);
        return;
    }
    struct job job = {body, ctx, tasks, 0};
    while (tasks >> job.shift >= 1 << (POSITION_BITS - 1)) job.shift++;
    team = gather(team);
    post(job, team);
    take_part(0, team);
    await_finish();
    atomic_store_explicit(&pool.busy, 0, memory_order_release);
}
