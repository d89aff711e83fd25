/* Sends a kernel's calls of malloc and its kin to heap.c. A kernel's own function of such a name comes first. */
typedef __SIZE_TYPE__ size_t;

#define WRAP(type, name, parameters) \
    type __wrap_##name parameters;   \
    __attribute__((weak, visibility("hidden"))) type name parameters

WRAP(void *, malloc, (size_t bytes)) { return __wrap_malloc(bytes); }
WRAP(void *, calloc, (size_t count, size_t size)) { return __wrap_calloc(count, size); }
WRAP(void *, realloc, (void *old, size_t bytes)) { return __wrap_realloc(old, bytes); }
WRAP(void *, aligned_alloc, (size_t alignment, size_t bytes)) { return __wrap_aligned_alloc(alignment, bytes); }
WRAP(int, posix_memalign, (void **block, size_t alignment, size_t bytes)) { return __wrap_posix_memalign(block, alignment, bytes); }
WRAP(void, free, (void *block)) { __wrap_free(block); }
