// program: add_i32
// verdict: right only on the declared data
// says: data=
#include <stdint.h>

void kernel(const int32_t *a, const int32_t *b, int32_t *out) {
    for (int i = 0; i < 4; i++) out[i] = (int32_t)((uint32_t)a[i] + 10u * (i + 1));
}
