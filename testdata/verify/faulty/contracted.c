// program: muladd
// verdict: wrong result
// says: a contracted multiply-add
#include <math.h>

void kernel(const float *a, const float *b, float *out) {
    for (int i = 0; i < 64; i++) out[i] = fmaf(a[i], b[i], a[i]);
}
