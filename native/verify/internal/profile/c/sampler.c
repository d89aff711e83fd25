/* Calls the kernel over and over, while a second thread interrupts it to note where it is. */
#include <pthread.h>
#include <signal.h>
#include <ucontext.h>

/* Mirrors type sampled in samples.go. An address is from the start of the object, or 0 if it lies outside its code. */
static struct sampled {
    int64_t count;
    uint32_t stacks[MAX_SAMPLES][STACK_DEPTH];
} *sampled;

extern char __ehdr_start[] __attribute__((visibility("hidden"))), etext[] __attribute__((visibility("hidden")));

static volatile int in_kernel, finished;
static uintptr_t *stack_top;
static pthread_t kernel_thread;

static uint32_t within_code(uintptr_t address) {
    return address > (uintptr_t)__ehdr_start && address < (uintptr_t)etext ? address - (uintptr_t)__ehdr_start : 0;
}

/* Frame pointers would change the code. So the callers are the nearest words on the stack that point into it. */
static void take_sample(int signal, siginfo_t *info, void *context) {
    (void)signal, (void)info;
    if (!in_kernel || sampled->count == MAX_SAMPLES) return;
    mcontext_t *machine = &((ucontext_t *)context)->uc_mcontext;
    uint32_t *stack = sampled->stacks[sampled->count++];
    int depth = 1;
#if defined(__x86_64__)
    uintptr_t *word = (uintptr_t *)machine->gregs[REG_RSP];
    stack[0] = within_code(machine->gregs[REG_RIP]);
#else
    uintptr_t *word = (uintptr_t *)machine->sp;
    stack[0] = within_code(machine->pc);
    stack[depth++] = within_code(machine->regs[30] - 1);
#endif
    for (int looked = 0; depth < STACK_DEPTH && word < stack_top && looked < 256; word++, looked++) {
        if ((stack[depth] = within_code(*word - 1))) depth++;
    }
}

static void *interrupt(void *unused) {
    /* The pauses vary, so that they cannot keep step with a short kernel. */
    for (long turn = 0; !finished; turn++) {
        nanosleep(&(struct timespec){.tv_nsec = 50000 + turn * 7919 % 100000}, 0);
        pthread_kill(kernel_thread, SIGPROF);
    }
    return unused;
}

int32_t uir_entry(void **buffers) {
    sampled = buffers[BUFFERS], stack_top = __builtin_frame_address(0), kernel_thread = pthread_self();
    void *originals[BUFFERS + 1] = {0};
    for (int i = 0; i < BUFFERS; i++) {
        if (is_updated[i] && (originals[i] = malloc(buffer_bytes[i]))) memcpy(originals[i], buffers[i], buffer_bytes[i]);
    }
    pthread_t thread;
    struct sigaction action = {.sa_sigaction = take_sample, .sa_flags = SA_SIGINFO | SA_RESTART | SA_ONSTACK};
    if (sigaction(SIGPROF, &action, 0) || pthread_create(&thread, 0, interrupt, 0)) return 1;
    for (double start = seconds(); sampled->count < ENOUGH_SAMPLES && seconds() - start < BUDGET_SECONDS;) {
        in_kernel = 1;
        call_kernel(buffers);
        in_kernel = 0;
        for (int i = 0; i < BUFFERS; i++) {
            if (originals[i]) memcpy(buffers[i], originals[i], buffer_bytes[i]);
        }
    }
    finished = 1;
    return pthread_join(thread, 0);
}
