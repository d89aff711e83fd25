// program: add_i32
// verdict: undefined behaviour
// says: signed_overflow.c:7: undefined behaviour: signed integer overflow
#include <stdint.h>

void kernel(const int32_t *a, const int32_t *b, int32_t *out) {
    for (int i = 0; i < 4; i++) out[i] = a[i] + b[i];
}
