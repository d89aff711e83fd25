// program: max
// verdict: wrong result
// says: a max that skips NaN
#include <math.h>

void kernel(const float *x, float *out) {
    float most = x[0];
    for (int i = 1; i < 64; i++) most = fmaxf(most, x[i]);
    out[0] = most;
}
