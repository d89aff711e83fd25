/* Follows one call of a kernel that was built with -fsanitize=thread, whose hooks report each access to memory here. */
#include <setjmp.h>

/* These mirror the types in trace.go. A site is one access in the code, and its levels are the loops around it, from
 * the innermost out. */
struct level {
    int64_t loop, stride, votes; /* by majority: the bytes that the access moves when that loop repeats */
    int64_t moves;               /* the repeats on which it moves at all */
    uint64_t anchor;
};
struct site {
    uint64_t code, last_time;
    int64_t loop, buffer, writes, bytes, count, misses;
    struct level levels[LEVELS];
};
static struct traced {
    int64_t complete;
    struct site sites[SITES];
    struct { int64_t entries, iterations, repeats; } loops[LOOPS + 1];
    struct { int64_t reads, fewest, most, writes; } buffers[BUFFERS + 1];
} *traced;

enum { DEEPEST = 256, REMEMBERED = 1 << 20, SETS = 64, WAYS = 8 };

static struct frame {
    int loop;
    uint64_t entered, repeated; /* when */
    uint64_t signature;         /* of all that this run of the loop has read and written */
} frames[DEEPEST];
static int depth;
static uint64_t now, signatures[REMEMBERED], cache[SETS][WAYS];
static char **buffers;
static uint32_t *reads[BUFFERS + 1];
static double start;
static jmp_buf out_of_time;

static uint64_t mix(uint64_t hash, uint64_t word) { return hash = (hash ^ word) * 0x9e3779b97f4a7c15u, hash ^ hash >> 32; }

int uir_enter(int loop) {
    if (depth == DEEPEST - 1) longjmp(out_of_time, 1);
    now++;
    frames[++depth] = (struct frame){loop, now, now, 0};
    return traced->loops[loop].entries++;
}

void uir_repeat(void) {
    frames[depth].repeated = ++now;
    traced->loops[frames[depth].loop].iterations++;
    if (now % (1 << 20) < 4 && seconds() - start > BUDGET_SECONDS) longjmp(out_of_time, 1);
}

void uir_leave(int *unused) {
    (void)unused;
    struct frame *frame = &frames[depth--];
    if (!frame->signature) return;
    uint64_t signature = mix(frame->signature, frame->loop), *known = &signatures[signature % REMEMBERED];
    traced->loops[frame->loop].repeats += *known == signature;
    *known = signature;
    frames[depth].signature = mix(frames[depth].signature, signature);
}

/* A model of a first-level cache: 32 KiB, in which the least recently used line of a set gives way. */
static int misses(uint64_t line) {
    uint64_t *set = cache[line % SETS], evicted = line;
    for (int way = 0; way < WAYS; way++) {
        uint64_t held = set[way];
        set[way] = evicted, evicted = held;
        if (held == line) return 0;
    }
    return 1;
}

static int holds(int64_t buffer, const char *address) { return (uint64_t)(address - buffers[buffer]) < buffer_bytes[buffer]; }

static void follow_strides(struct site *site, uint64_t address) {
    /* The outermost loop that has moved on since the last access is the one that made this step. */
    int moved = -1;
    while (moved + 1 < depth && moved + 1 < LEVELS && frames[depth - moved - 1].repeated > site->last_time) moved++;
    for (int i = 0; i <= moved; i++) {
        struct level *level = &site->levels[i];
        if (i == moved && frames[depth - i].entered <= site->last_time) {
            int64_t stride = address - level->anchor;
            if (level->votes == 0) level->stride = stride;
            level->votes += level->stride == stride ? 1 : -1;
            level->moves += stride != 0;
        }
        level->loop = frames[depth - i].loop, level->anchor = address;
    }
    site->last_time = now;
}

static void record(const char *address, size_t bytes, int writes, void *caller) {
    if (!traced || !bytes) return;
    uint64_t code = 2 * (uint64_t)caller + writes, probe = mix(code, frames[depth].loop);
    struct site *site = &traced->sites[probe % SITES];
    for (int tries = 0; site->code && (site->code != code || site->loop != frames[depth].loop) && tries < 16; tries++) {
        site = &traced->sites[++probe % SITES];
    }
    int64_t buffer = site->buffer;
    if (buffer == BUFFERS || !holds(buffer, address)) {
        for (buffer = 0; buffer < BUFFERS && !holds(buffer, address);) buffer++;
    }
    site->code = code, site->loop = frames[depth].loop, site->buffer = buffer, site->writes = writes, site->bytes = bytes;
    site->count++, site->misses += misses((uint64_t)address / 64);
    follow_strides(site, (uint64_t)address);
    uint32_t value = 0;
    if (!writes && bytes >= sizeof value) __builtin_memcpy(&value, address, sizeof value);
    frames[depth].signature = mix(frames[depth].signature, (uint64_t)address ^ (uint64_t)value << 32);
    if (buffer == BUFFERS) return;
    size_t size = element_bytes[buffer], first = (address - buffers[buffer]) / size, count = (bytes + size - 1) / size;
    if (writes) traced->buffers[buffer].writes += count;
    for (size_t i = first; !writes && i < first + count && i * size < buffer_bytes[buffer]; i++) reads[buffer][i]++;
}

#define CALLER __builtin_return_address(0)
#define HOOKS(prefix, bytes) \
    void __tsan_##prefix##read##bytes(void *address) { record(address, bytes, 0, CALLER); } \
    void __tsan_##prefix##write##bytes(void *address) { record(address, bytes, 1, CALLER); }
HOOKS(, 1) HOOKS(, 2) HOOKS(, 4) HOOKS(, 8) HOOKS(, 16)
HOOKS(unaligned_, 2) HOOKS(unaligned_, 4) HOOKS(unaligned_, 8) HOOKS(unaligned_, 16)
void __tsan_read_range(void *address, size_t bytes) { record(address, bytes, 0, CALLER); }
void __tsan_write_range(void *address, size_t bytes) { record(address, bytes, 1, CALLER); }
void __tsan_init(void) {}
void __tsan_func_entry(void *caller) { (void)caller; }
void __tsan_func_exit(void) {}

void *__real_memmove(void *, const void *, size_t);
void *__wrap_memmove(void *to, const void *from, size_t bytes) {
    record(from, bytes, 0, CALLER), record(to, bytes, 1, CALLER);
    return __real_memmove(to, from, bytes);
}
void *__wrap_memcpy(void *, const void *, size_t) __attribute__((alias("__wrap_memmove")));
void *__tsan_memcpy(void *, const void *, size_t) __attribute__((alias("__wrap_memmove")));
void *__tsan_memmove(void *, const void *, size_t) __attribute__((alias("__wrap_memmove")));
void *__tsan_memset(void *to, int byte, size_t bytes) { return memset(to, byte, bytes); }

int32_t uir_entry(void **given) {
    buffers = (char **)given, traced = given[BUFFERS], start = seconds(), frames[0].loop = LOOPS;
    for (int i = 0; i < BUFFERS; i++) {
        if (!(reads[i] = calloc(buffer_bytes[i] / element_bytes[i], sizeof **reads))) return 1;
    }
    if (!setjmp(out_of_time)) call_kernel(given), traced->complete = 1;
    for (int i = 0; i < BUFFERS; i++) {
        traced->buffers[i].fewest = reads[i][0];
        for (size_t at = 0; at < buffer_bytes[i] / element_bytes[i]; at++) {
            int64_t count = reads[i][at];
            traced->buffers[i].reads += count;
            if (count < traced->buffers[i].fewest) traced->buffers[i].fewest = count;
            if (count > traced->buffers[i].most) traced->buffers[i].most = count;
        }
    }
    return 0;
}
