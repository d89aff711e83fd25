// program: max
#include <math.h>

static inline float larger(float a, float b) {
    if (isnan(a) || isnan(b)) return NAN;
    if (a == b) return signbit(a) ? b : a;
    return fmaxf(a, b);
}

void kernel(const float *x, float *out) {
    float most = x[0];
    for (int i = 1; i < 64; i++) most = larger(most, x[i]);
    out[0] = most;
}
