// program: add_i32
#include <stddef.h>
#include <stdint.h>

void kernel(const int32_t *a, const int32_t *b, int32_t *out) {
    for (size_t i = 0; i < 3; i++) out[i] = (int32_t)((uint32_t)a[i] + (uint32_t)b[i]);
    __builtin_add_overflow(a[3], b[3], &out[3]);
}
