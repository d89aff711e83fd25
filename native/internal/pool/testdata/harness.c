#define _GNU_SOURCE
#include <sched.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdlib.h>
#include <unistd.h>

typedef void (*uir_task)(int32_t task, int32_t worker, void *ctx);
typedef void (*uir_pool)(int32_t threads, int32_t tasks, uir_task body, void *ctx);

struct tally {
    int threads;
    unsigned char *runs;
    atomic_int violations;
    struct { _Alignas(64) atomic_int tasks; } inside[512];
};

static void tally_task(int32_t task, int32_t worker, void *ctx) {
    struct tally *tally = ctx;
    if (worker < 0 || (worker > 0 && worker >= tally->threads)) {
        tally->violations++;
        return;
    }
    if (tally->inside[worker].tasks++ != 0) tally->violations++;
    tally->runs[task]++;
    tally->inside[worker].tasks--;
}

/* Counts tasks that did not run exactly once, workers out of range, and workers in two tasks at once. */
int count_violations(uir_pool pool, int threads, int tasks, int jobs, int pause_us) {
    struct tally tally = {threads, calloc(tasks + 1, 1)};
    for (int job = 0; job < jobs; job++) {
        pool(threads, tasks, tally_task, &tally);
        for (int task = 0; task <= tasks; task++) {
            if (tally.runs[task] != (task < tasks)) tally.violations++;
            tally.runs[task] = 0;
        }
        if (pause_us) usleep(pause_us);
    }
    free(tally.runs);
    return tally.violations;
}

struct meeting {
    int expected;
    atomic_int arrived, met;
};

static void wait_for_all(int32_t task, int32_t worker, void *ctx) {
    struct meeting *meeting = ctx;
    meeting->arrived++;
    for (int ms = 0; ms < 30000 && meeting->arrived < meeting->expected; ms++) usleep(1000);
    if (meeting->arrived == meeting->expected) meeting->met++;
    if (worker != 0) usleep(10000); /* so that the caller has to sleep, and be woken */
}

/* Returns how many tasks saw all the others start before they ended. */
int meet(uir_pool pool, int threads) {
    struct meeting meeting = {threads};
    pool(threads, threads, wait_for_all, &meeting);
    return meeting.met;
}

#ifdef __linux__
struct loan {
    atomic_int started, caller_cpu, granted;
};

/* A sleeping worker's clock stands still, as that of one which has lost its CPU does. */
static void stall(int32_t task, int32_t worker, void *ctx) {
    struct loan *loan = ctx;
    if (worker == 0) {
        while (!loan->started) sched_yield();
        loan->caller_cpu = sched_getcpu();
        return;
    }
    loan->started = 1;
    usleep(20000);
    cpu_set_t allowed;
    sched_getaffinity(0, sizeof allowed, &allowed);
    loan->granted = CPU_COUNT(&allowed) == 1 && CPU_ISSET(loan->caller_cpu, &allowed);
}

/* Returns whether a worker that stopped in the middle of a task was moved to the caller's CPU. */
int lend(uir_pool pool) {
    struct loan loan = {0};
    pool(2, 2, stall, &loan);
    return loan.granted;
}
#endif

struct nesting {
    uir_pool pool;
    int threads, tasks;
    atomic_int total;
};

static void inner(int32_t task, int32_t worker, void *ctx) { ((struct nesting *)ctx)->total++; }

static void outer(int32_t task, int32_t worker, void *ctx) {
    struct nesting *nesting = ctx;
    nesting->pool(nesting->threads, nesting->tasks, inner, ctx);
}

int nest(uir_pool pool, int threads, int tasks) {
    struct nesting nesting = {pool, threads, tasks};
    pool(threads, tasks, outer, &nesting);
    return nesting.total;
}

/* Long enough that the caller does not steal it before its worker has seen it. */
static void brief(int32_t task, int32_t worker, void *ctx) {
    for (int i = 0; i < 500; i++) __asm__ volatile("");
}

int repeat_brief(uir_pool pool, int threads, long jobs) {
    while (jobs-- > 0) pool(threads, threads, brief, 0);
    return 0;
}
