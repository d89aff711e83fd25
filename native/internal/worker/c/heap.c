
/* The heap of a kernel in a worker. An instrumented build's calls of malloc and its kin come here. Each of its first
 * blocks ends at a guard page, and is never used again once it is freed. */
#include <stdlib.h>

enum { GUARDED_BLOCKS = 1024, UNWRITTEN = 0x5e };
static const size_t slot_bytes = (size_t)64 << 20;

static char *slots;
static size_t page_bytes, slots_used, block_bytes[GUARDED_BLOCKS];

static void prepare_heap(void) {
    /* To shrink a heap or to count its arenas, glibc would open a file, which the kernel would be blamed for. */
#ifdef M_TRIM_THRESHOLD
    mallopt(M_TRIM_THRESHOLD, INT32_MAX), mallopt(M_MMAP_THRESHOLD, 32 << 20), mallopt(M_ARENA_MAX, 64);
#endif
    page_bytes = sysconf(_SC_PAGESIZE);
    slots = mmap(0, GUARDED_BLOCKS * slot_bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (slots == MAP_FAILED) slots = 0;
}

static int is_guarded(const void *address) {
    return slots && (uintptr_t)address - (uintptr_t)slots < GUARDED_BLOCKS * slot_bytes;
}

static size_t slot_of(const char *block) { return (block - slots) / slot_bytes; }
static char *guard_of(size_t slot) { return slots + (slot + 1) * slot_bytes - slot_bytes / 4; }
static size_t round_up(size_t bytes, size_t unit) { return (bytes + unit - 1) / unit * unit; }

void *__wrap_aligned_alloc(size_t alignment, size_t bytes) {
    if (alignment < 16) alignment = 16;
    int fits = slots && bytes <= slot_bytes / 2 && alignment <= page_bytes;
    size_t slot = fits ? __atomic_fetch_add(&slots_used, 1, __ATOMIC_RELAXED) : GUARDED_BLOCKS;
    if (slot >= GUARDED_BLOCKS) return aligned_alloc(alignment, bytes);
    size_t room = round_up(bytes, alignment), pages = round_up(room, page_bytes);
    if (mprotect(guard_of(slot) - pages, pages, PROT_READ | PROT_WRITE)) return 0;
    block_bytes[slot] = bytes;
    memset(guard_of(slot) - pages, UNWRITTEN, pages);
    return guard_of(slot) - room;
}

void *__wrap_malloc(size_t bytes) { return __wrap_aligned_alloc(16, bytes); }

int __wrap_posix_memalign(void **block, size_t alignment, size_t bytes) {
    return (*block = __wrap_aligned_alloc(alignment, bytes)) ? 0 : ENOMEM;
}

void *__wrap_calloc(size_t count, size_t size) {
    if (size && count > slot_bytes / size) return calloc(count, size);
    void *block = __wrap_malloc(count * size);
    return block ? memset(block, 0, count * size) : 0;
}

void __wrap_free(void *pointer) {
    if (!is_guarded(pointer)) return free(pointer);
    /* Alignment leaves a few bytes on each side that no guard covers. The first read also faults on a second free. */
    char *block = pointer, *guard = guard_of(slot_of(block)), *first = guard - round_up(guard - block, page_bytes);
    size_t bytes = block_bytes[slot_of(block)];
    if (bytes) (void)*(volatile char *)block;
    for (char *at = first; at < guard; at++) {
        if (at == block && (at += bytes) >= guard) break;
        if (*at != UNWRITTEN) fail(STRAY_ON_HEAP);
    }
    mmap(first, guard - first, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED, -1, 0);
}

void *__wrap_realloc(void *old, size_t bytes) {
    if (old && !is_guarded(old)) return realloc(old, bytes);
    void *block = __wrap_malloc(bytes);
    if (block && old) {
        size_t kept = block_bytes[slot_of(old)];
        memcpy(block, old, kept < bytes ? kept : bytes);
        __wrap_free(old);
    }
    return block;
}
