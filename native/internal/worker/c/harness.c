/* Calls a kernel as the control block asks, on a large stack, and records how it fails.
 *
 * Nothing here is trusted once the kernel has run: it shares this memory. The parent keeps the clock and checks the
 * outputs, and takes a fault record only as the explanation of a failure. */
#define _GNU_SOURCE
#include <errno.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdint.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/ucontext.h>
#include <unistd.h>
#ifdef __GLIBC__
#include <malloc.h>
#endif

/* Mirrors type control in control.go, which also defines the names in capitals. */
struct control {
    int64_t calls, stride, order, threads, buffers, tuned, arena_bytes, statics_offset, statics_bytes;
    int64_t finished, result;
    int64_t signal, code, syscall, access, stack_overflow, line;
    uint64_t address, pc, caller;
    uint64_t memory_address, kernel_address;
    char text[TEXT_BYTES];
    int64_t offsets[MAX_BUFFERS];
};

typedef void (*task_function)(int32_t task, int32_t worker, void *ctx);
typedef void (*pool_function)(int32_t threads, int32_t tasks, task_function body, void *ctx);

/* A guard this wide stops a huge frame without probes, which would change the code that is timed. */
static const size_t stack_guard_bytes = (size_t)16 << 30;

static struct control *control;
static void *kernel;
static pool_function pool;
static char *arena, *stack_guard;
static int in_worker, from_parent, to_parent; /* the last two are pipes, or else 0 */
static jmp_buf abandon_call;

/* These are in heap.c, which follows this file. */
static int is_guarded(const void *address);
static void prepare_heap(void);

/* Ends the call for a fault that the hardware would not have stopped. */
static void fail(const char *what) {
    strcpy(control->text, what);
    if (in_worker) _exit(1);
    longjmp(abandon_call, 1);
}

/* Iterations that share scratch give the right answer in any order, and seldom overlap on real threads. So a watched
 * loop looks for a byte of the kernel's statics or stack that two iterations both change. */
enum { WATCHED_BYTES = 4 << 20, WATCHED_LOOPS = 16 };

static struct region {
    char *start;
    size_t bytes;
    char before[WATCHED_BYTES], between[WATCHED_BYTES];
} statics, locals;
static char *locals_end;
static int loops_watched, watching;

static void watch(struct region *region, char *start, size_t bytes) {
    region->start = start, region->bytes = bytes < WATCHED_BYTES ? bytes : WATCHED_BYTES;
}

static int changed_twice(const struct region *r) {
    if (!memcmp(r->before, r->between, r->bytes)) return 0;
    for (size_t i = 0; i < r->bytes; i++) {
        if (r->before[i] != r->between[i] && r->between[i] != r->start[i]) return 1;
    }
    return 0;
}

/* Runs the iterations from the last, and watches all the others against that one. */
static void run_watched(int32_t n, void (*body)(int32_t, void *), void *ctx, char *caller_frame) {
    watch(&locals, caller_frame, locals_end - caller_frame);
    memcpy(statics.before, statics.start, statics.bytes), memcpy(locals.before, locals.start, locals.bytes);
    watching = 1;
    body(--n, ctx);
    memcpy(statics.between, statics.start, statics.bytes), memcpy(locals.between, locals.start, locals.bytes);
    while (n > 0) body(--n, ctx);
    watching = 0;
    if (changed_twice(&statics) || changed_twice(&locals)) fail(RACED);
}

struct loop {
    void (*body)(int32_t, void *);
    void *ctx;
};

static void iterate(int32_t task, int32_t worker, void *ctx) {
    struct loop *loop = ctx;
    (void)worker;
    loop->body(task, loop->ctx);
}

void uir_parallel_for(int32_t n, void (*body)(int32_t, void *), void *ctx) {
    switch (control->order) {
    case FORWARD:
        for (int32_t i = 0; i < n; i++) body(i, ctx);
        break;
    case WATCHED:
        if (n > 1 && !watching && loops_watched++ < WATCHED_LOOPS) {
            run_watched(n, body, ctx, __builtin_frame_address(0));
            break;
        }
        /* fall through */
    case BACKWARD:
        while (n > 0) body(--n, ctx);
        break;
    case SCATTERED: /* a prime above any n steps through all of them */
        for (uint64_t i = 0; (int64_t)i < n; i++) body((n / 2 + i * 2654435761u) % n, ctx);
        break;
    default:
        pool(control->threads, n, iterate, &(struct loop){body, ctx});
    }
}

/* The callee ignores arguments beyond its own, so a few calls serve every number of buffers. */
#define ARGS4(p) (p)[0], (p)[1], (p)[2], (p)[3]
#define ARGS16(p) ARGS4(p), ARGS4((p) + 4), ARGS4((p) + 8), ARGS4((p) + 12)
#define ARGS64(p) ARGS16(p), ARGS16((p) + 16), ARGS16((p) + 32), ARGS16((p) + 48)
#define ARGS256(p) ARGS64(p), ARGS64((p) + 64), ARGS64((p) + 128), ARGS64((p) + 192)
#define ARGS1024(p) ARGS256(p), ARGS256((p) + 256), ARGS256((p) + 512), ARGS256((p) + 768)

static void run_batch(void) {
    static void *buffers[MAX_BUFFERS];
    _Static_assert(MAX_BUFFERS == 2048, "the longest call below");
    void (*plain)() = kernel; /* not variadic, since Apple's arm64 would then pass the buffers on the stack */
    int32_t (*tuned)(void **, char *, pool_function) = kernel;
    const int64_t calls = control->calls, stride = control->stride, count = control->buffers;
    loops_watched = watching = 0;
    for (int64_t call = 0; call < calls; call++) {
        for (int64_t i = 0; i < count; i++) buffers[i] = (char *)control + control->offsets[i] + call * stride;
        if (control->tuned) {
            if ((control->result = tuned(buffers, arena, pool)) != 0) return;
        } else if (count <= 4) {
            plain(ARGS4(buffers));
        } else if (count <= 16) {
            plain(ARGS16(buffers));
        } else if (count <= 256) {
            plain(ARGS256(buffers));
        } else {
            plain(ARGS1024(buffers), ARGS1024(buffers + 1024));
        }
    }
    control->finished = 1;
}

static void record_signal(int signal, siginfo_t *info, void *context) {
    static int taken;
    while (__atomic_exchange_n(&taken, 1, __ATOMIC_SEQ_CST)) {} /* the first thread to fail ends the process */
#ifdef __APPLE__
    mcontext_t machine = ((ucontext_t *)context)->uc_mcontext;
    if (signal == SIGBUS) signal = SIGSEGV; /* its answer to a page that is mapped but protected */
#else
    mcontext_t *machine = &((ucontext_t *)context)->uc_mcontext;
    control->syscall = info->si_syscall;
#endif
    char *address = info->si_addr;
    control->code = info->si_code;
    control->address = (uint64_t)address;
    control->stack_overflow = signal == SIGSEGV && address >= stack_guard && address < stack_guard + stack_guard_bytes;
    control->signal = signal;
    if (signal == SIGSEGV && is_guarded(address)) strcpy(control->text, STRAY_ON_HEAP);
    /* The caller is right only in a leaf function, such as memcpy. Reading it may fault, so it comes last. */
#if defined(__APPLE__) && defined(__aarch64__)
    control->access = machine->__es.__esr & 0x40 ? WRITE : READ;
#elif defined(__APPLE__)
    control->access = machine->__es.__err & 2 ? WRITE : READ;
#elif defined(__x86_64__)
    control->access = machine->gregs[REG_ERR] & 2 ? WRITE : READ;
    control->pc = machine->gregs[REG_RIP];
    if (!control->stack_overflow) control->caller = *(uint64_t *)machine->gregs[REG_RSP] - 1;
#elif defined(__aarch64__)
    control->pc = machine->pc;
    control->caller = machine->regs[30] - 1;
#endif
    _exit(1);
}

static void catch_signals(void) {
    static char handler_stack[1 << 17];
    static const int signals[] = {SIGSEGV, SIGBUS, SIGILL, SIGTRAP, SIGFPE, SIGABRT, SIGSYS};
    sigaltstack(&(stack_t){.ss_sp = handler_stack, .ss_size = sizeof handler_stack}, 0);
    struct sigaction action = {.sa_sigaction = record_signal, .sa_flags = SA_SIGINFO | SA_ONSTACK};
    for (size_t i = 0; i < sizeof signals / sizeof *signals; i++) sigaction(signals[i], &action, 0);
}

/* UBSan's checks call these in place of its runtime library. They trap, and unlike a trap instruction they say what
 * went wrong. The data of every check starts with its place in the source. */
struct source_location {
    const char *file;
    uint32_t line, column;
};

static void record_undefined(const struct source_location *where, const char *what, void *return_address) {
    if (where->file && where->file[0] != '/') control->line = where->line; /* else it is in a system header */
    control->pc = (uint64_t)return_address - 1;
    fail(what);
}

#define CHECK(name, what) \
    void __ubsan_handle_##name(const struct source_location *where) { record_undefined(where, what, __builtin_return_address(0)); }
#define WRAPS "; i32 arithmetic wraps, so do it in uint32_t"

CHECK(add_overflow, "signed integer overflow in +" WRAPS)
CHECK(sub_overflow, "signed integer overflow in -" WRAPS)
CHECK(mul_overflow, "signed integer overflow in *" WRAPS)
CHECK(negate_overflow, "signed integer overflow in a negation" WRAPS)
CHECK(divrem_overflow, "division by zero, or overflow in INT_MIN / -1 or INT_MIN % -1")
CHECK(shift_out_of_bounds, "a shift of a negative value, past the sign bit, or by a count out of range; shift a uint32_t")
CHECK(out_of_bounds, "an array index out of bounds")
CHECK(load_invalid_value, "a bool that is neither 0 nor 1")
CHECK(float_cast_overflow, "a cast to an integer of a float that is NaN or out of range")
CHECK(builtin_unreachable, "__builtin_unreachable was reached")
CHECK(vla_bound_not_positive, "an array whose length is not positive")
CHECK(pointer_overflow, "pointer arithmetic that overflows")
CHECK(invalid_builtin, "zero passed to __builtin_clz or __builtin_ctz")
CHECK(alignment_assumption, MISALIGNED)

void __ubsan_handle_type_mismatch_v1(const struct source_location *where, void *pointer) {
    record_undefined(where, pointer ? MISALIGNED : "an access through a null pointer", __builtin_return_address(0));
}

/* The parent fills and reads the buffers only during this pause. Stopping the process pauses the kernel's threads too. */
static void await_turn(void) {
    if (!to_parent) {
        raise(SIGSTOP);
        return;
    }
    char turn = 0;
    ssize_t moved = write(to_parent, &turn, 1);
    if (moved == 1) {
        do moved = read(from_parent, &turn, 1);
        while (moved < 0 && errno == EINTR);
    }
    if (moved != 1) _exit(1); /* the parent is gone */
}

static void *serve(void *unused) {
    locals_end = __builtin_frame_address(0);
    if (!in_worker) {
        if (!setjmp(abandon_call)) run_batch();
        return unused;
    }
    catch_signals();
    prepare_heap();
    for (;;) {
        await_turn();
        run_batch();
    }
}

/* Runs one batch, or in a worker serves batches until it is killed. Returns nonzero if memory is short. */
int uir_harness(struct control *shared, void *kernel_function, pool_function pool_run, long is_worker, long input, long output) {
    control = shared, kernel = kernel_function, pool = pool_run;
    in_worker = is_worker, from_parent = input, to_parent = output;
    control->memory_address = (uint64_t)control;
    control->kernel_address = (uint64_t)kernel;
    watch(&statics, (char *)kernel + control->statics_offset, control->statics_bytes);
    const size_t bytes = stack_guard_bytes + STACK_BYTES + control->arena_bytes;
    stack_guard = mmap(0, bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (stack_guard == MAP_FAILED) return 1;
    char *stack = stack_guard + stack_guard_bytes;
    arena = stack + STACK_BYTES;

    pthread_t thread;
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
#ifndef __APPLE__
    pthread_attr_setstacksize(&attributes, POOL_STACK_BYTES);
    if (in_worker && control->threads > 1) pthread_setattr_default_np(&attributes);
#endif
    int failed = mprotect(stack, bytes - stack_guard_bytes, PROT_READ | PROT_WRITE) ||
                 pthread_attr_setstack(&attributes, stack, STACK_BYTES) ||
                 pthread_create(&thread, &attributes, serve, 0) || pthread_join(thread, 0);
    pthread_attr_destroy(&attributes);
    munmap(stack_guard, bytes);
    return failed;
}
