/* The thread pool.
 *
 * A job's tasks are cut into one contiguous share for each thread, the same on every call, so that a thread meets the
 * data that it cached last time. The caller is thread 0. A thread claims from the front of its own share, then from the
 * back of the others'. The caller waits for claimed tasks only, so a worker that is asleep or has lost its CPU holds
 * nothing up: its share is stolen.
 *
 * A worker may therefore arrive any number of jobs late. That is safe because one word says all that a claim depends on,
 * and because a job's description is read only after a claim, when the job cannot end or change.
 *
 * A worker that loses its CPU to another process in the middle of a task would hold the caller up for a whole time slice,
 * which is longer than most jobs. So the caller watches the clocks of those it waits for, and lends its own CPU to one
 * that has stopped.
 *
 * A first run waits for this file to compile, so it is built without optimization, after system.h. That is why its
 * hot variables are marked register.
 */

enum {
    LINE = 128,               /* two cache lines, which x86 prefetches as a pair */
    WORKER_SPIN_NS = 200000,  /* for the next job */
    CALLER_SPIN_NS = 2000000, /* for the last task: longer, as waking the caller delays the result */
    WATCH_NS = 20000,         /* between two looks at the workers that the caller waits for */
    ADOPTED = -2,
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
    _Alignas(LINE) uint64_t share; /* see make_share */
    int32_t posted;               /* counts the jobs given to this thread */
    int32_t asleep;                /* whoever clears it owes one semaphore_up */
    int32_t cpu;                   /* where the thread last ran */
    int32_t avoids;                /* the CPU that it is kept off, -1, or ADOPTED on the caller's */
    struct job job;

    _Alignas(LINE) semaphore bell;
    pthread_t handle;
    int64_t ran_ns; /* its CPU time at the caller's last look */

    _Alignas(LINE) int32_t working; /* it may hold a claim */
};

static struct thread threads[MAX_THREADS];
static struct { _Alignas(LINE) int32_t positions; } unfinished;
static struct {
    _Alignas(LINE) int32_t busy;
    int32_t started; /* threads, the caller included */
    int32_t cpus;
} pool;
static struct {
    _Alignas(LINE) int32_t caller_cpu;
    int32_t crowded; /* the job has more threads than there are CPUs, so spinning would starve one */
} hints;

/* Every variable that threads share is accessed through these, or through another atomic builtin. */
#define PEEK(variable) __atomic_load_n(&(variable), __ATOMIC_RELAXED)
#define POKE(variable, value) __atomic_store_n(&(variable), value, __ATOMIC_RELAXED)
#define LOAD(variable) __atomic_load_n(&(variable), __ATOMIC_SEQ_CST)
#define SWAP(variable, value) __atomic_exchange_n(&(variable), value, __ATOMIC_SEQ_CST)
#define PUBLISH(variable, value) __atomic_store_n(&(variable), value, __ATOMIC_RELEASE)

/* Leaves the line shared when the value is not new. */
static void update(int32_t *variable, int32_t value) {
    if (PEEK(*variable) != value) POKE(*variable, value);
}

/* A share is the unclaimed positions [first, end) and the number of threads that may claim them. */
#define make_share(first, end, team) ((uint64_t)(first) | (uint64_t)(end) << POSITION_BITS | (uint64_t)(team) << 2 * POSITION_BITS)
#define share_first(share) ((int32_t)(share) & ((1 << POSITION_BITS) - 1))
#define share_end(share) share_first((share) >> POSITION_BITS)
#define share_team(share) ((int32_t)((share) >> 2 * POSITION_BITS))

static int64_t read_clock_ns(clockid_t clock) {
    struct timespec now = {0};
    clock_gettime(clock, &now);
    return now.tv_sec * 1000000000LL + now.tv_nsec;
}

#ifdef __linux__
enum { CPU_WORDS = 16, WORD_BITS = 64 };
#define current_cpu sched_getcpu

static int32_t count_cpus(void) {
    uint64_t allowed[CPU_WORDS];
    if (sched_getaffinity(getpid(), sizeof allowed, (void *)allowed) != 0) return sysconf(_SC_NPROCESSORS_ONLN);
    int32_t count = 0;
    for (int32_t word = 0; word < CPU_WORDS; word++)
        for (; allowed[word] != 0; allowed[word] &= allowed[word] - 1) count++;
    return count;
}

/* Keeps a worker off one CPU. Linux likes to wake a thread on its waker's CPU, above all in a
 * virtual machine, and the two then take turns there while another CPU idles. */
static void keep_off(struct thread *worker, int32_t cpu) {
    if (PEEK(worker->avoids) == cpu) return;
    POKE(worker->avoids, cpu);
    uint64_t allowed[CPU_WORDS];
    if (sched_getaffinity(getpid(), sizeof allowed, (void *)allowed) != 0) return;
    if (cpu >= 0 && cpu < CPU_WORDS * WORD_BITS) allowed[cpu / WORD_BITS] &= ~(1ULL << cpu % WORD_BITS);
    pthread_setaffinity_np(worker->handle, sizeof allowed, (void *)allowed);
}

/* Moves a worker to the caller's CPU if it has not run since the last look, and reports whether it did so. */
static bool adopt_if_stopped(struct thread *worker) {
    clockid_t clock;
    int32_t cpu = current_cpu();
    if (cpu < 0 || cpu >= CPU_WORDS * WORD_BITS || pthread_getcpuclockid(worker->handle, &clock) != 0) return false;
    int64_t before_ns = worker->ran_ns;
    worker->ran_ns = read_clock_ns(clock);
    /* Some emulators count CPU time in whole ticks, so that even a running thread's clock stands still. */
    if (worker->ran_ns != before_ns || read_clock_ns(CLOCK_THREAD_CPUTIME_ID) == read_clock_ns(CLOCK_THREAD_CPUTIME_ID)) return false;
    uint64_t only[CPU_WORDS] = {0};
    only[cpu / WORD_BITS] = 1ULL << cpu % WORD_BITS;
    if (pthread_setaffinity_np(worker->handle, sizeof only, (void *)only) != 0) return false;
    POKE(worker->avoids, ADOPTED);
    return true;
}
#else
#define current_cpu() (-1)
#define count_cpus() sysconf(_SC_NPROCESSORS_ONLN)
#define keep_off(worker, cpu) ((void)0)
#define adopt_if_stopped(worker) false
#endif

/* Idles for a moment, and reports whether a word has come to equal a value, or to differ from it. */
static bool spin_until(register int32_t *word, register int32_t value, register bool equal) {
    for (register int turn = 0; turn < 64; turn++) {
        if ((LOAD(*word) == value) == equal) return true;
#if defined(__x86_64__)
        __builtin_ia32_pause();
#elif defined(__aarch64__)
        __asm__ volatile("isb");
#endif
    }
    return false;
}

/* The same, for a time. A short wait never reads the clock. */
static bool spin_for(int64_t budget_ns, int32_t *word, int32_t value, bool equal) {
    for (int64_t deadline_ns = 0; !spin_until(word, value, equal);) {
        int64_t now_ns = read_clock_ns(CLOCK_MONOTONIC);
        if (deadline_ns == 0) deadline_ns = now_ns + budget_ns;
        if (now_ns >= deadline_ns || PEEK(hints.crowded)) return false;
    }
    return true;
}

static void wake(struct thread *thread) {
    if (LOAD(thread->asleep) && SWAP(thread->asleep, 0)) semaphore_up(&thread->bell);
}

/* Follows setting asleep and then looking once more: sleeps, unless that look found the wait over. */
static void sleep_unless(bool over, struct thread *self) {
    if (!over || !SWAP(self->asleep, 0)) semaphore_down(&self->bell);
}

/* Sleepers are woken along a binary tree, so that no thread makes more than two system calls for it. */
static void wake_children(int32_t parent, int32_t team) {
    for (int32_t child = 2 * parent + 1; child <= 2 * parent + 2 && child < team; child++) {
        struct thread *worker = &threads[child];
        if (!LOAD(worker->asleep)) continue;
        uint64_t share = PEEK(worker->share);
        if (share_first(share) == share_end(share)) continue;
        keep_off(worker, PEEK(hints.caller_cpu));
        wake(worker);
    }
}

/* Runs what is left of one share, as thread self. A claim takes an eighth, so a loop of a million short iterations
 * costs about a hundred claims, and a few long tasks are still claimed one by one. */
static void drain(register struct thread *owner, register int32_t self) {
    register int32_t done = 0;
    for (register uint64_t share = PEEK(owner->share); self < share_team(share);) {
        register int32_t first = share_first(share), count = (uint32_t)(share_end(share) - first + 7) / 8;
        if (count == 0) break;
        register uint64_t rest = share + count;
        if (owner != &threads[self]) first = share_end(share) - count, rest = share - make_share(0, count, 0);
        register uint64_t found = __sync_val_compare_and_swap(&owner->share, share, rest);
        if (found != share) {
            share = found;
            continue;
        }
        struct job job = owner->job;
        int64_t end = (int64_t)(first + count) << job.shift;
        if (end > job.tasks) end = job.tasks;
        for (register int64_t task = (int64_t)first << job.shift; task < end; task++) job.body(task, self, job.ctx);
        done += count;
        share = rest;
    }
    if (done > 0 && __atomic_sub_fetch(&unfinished.positions, done, __ATOMIC_SEQ_CST) == 0 && self != 0) wake(&threads[0]);
}

static void take_part(int32_t self, int32_t team) {
    wake_children(self, team);
    for (int32_t owner = self; owner < team; owner++) drain(&threads[owner], self);
    for (int32_t owner = 0; owner < self; owner++) drain(&threads[owner], self);
}

static void *work(void *argument) {
    struct thread *self = argument;
    for (int32_t seen = 0;;) {
        while (!spin_for(PEEK(self->avoids) == ADOPTED ? 0 : WORKER_SPIN_NS, &self->posted, seen, false)) {
            SWAP(self->asleep, 1);
            sleep_unless(LOAD(self->posted) != seen, self);
        }
        seen = LOAD(self->posted);
        POKE(self->working, 1);
        take_part(self - threads, share_team(PEEK(self->share)));
        POKE(self->working, 0);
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
        PUBLISH(thread->share, share);
        PUBLISH(thread->posted, (uint32_t)PEEK(thread->posted) + 1);
    }
    __atomic_thread_fence(__ATOMIC_SEQ_CST); /* posted is seen before asleep is read */
    for (int32_t i = 1; i < team; i++)
        if (PEEK(threads[i].cpu) == cpu) keep_off(&threads[i], cpu); /* the caller has moved onto this worker's CPU */
}

static void await_finish(int32_t team) {
    bool lent = false;
    for (int32_t looks = 0; looks < CALLER_SPIN_NS / WATCH_NS && !lent; looks++) {
        if (spin_for(WATCH_NS, &unfinished.positions, 0, true)) return;
        if (PEEK(hints.crowded)) break;
        for (int32_t i = 1; i < team; i++) lent |= PEEK(threads[i].working) && adopt_if_stopped(&threads[i]);
    }
    while (LOAD(unfinished.positions) != 0) {
        SWAP(threads[0].asleep, 1);
        sleep_unless(LOAD(unfinished.positions) == 0, &threads[0]);
    }
    for (int32_t i = 1; i < team; i++)
        if (PEEK(threads[i].avoids) == ADOPTED) keep_off(&threads[i], current_cpu());
}

void uir_pool_run(int32_t team, int32_t tasks, uir_task body, void *ctx) {
    if (team > tasks) team = tasks;
    if (team > MAX_THREADS) team = MAX_THREADS;
    if (team <= 1 || SWAP(pool.busy, 1)) {
        for (int32_t task = 0; task < tasks; task++) body(task, 0, ctx);
        return;
    }
    struct job job = {body, ctx, tasks, 0};
    while (tasks >> job.shift >= 1 << (POSITION_BITS - 1)) job.shift++;
    team = gather(team);
    post(job, team);
    take_part(0, team);
    await_finish(team);
    PUBLISH(pool.busy, 0);
}
