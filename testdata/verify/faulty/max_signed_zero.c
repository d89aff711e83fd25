// program: max
// verdict: wrong result
// says: a max that mishandles signed zero
// never says: NaN
#include <math.h>

void kernel(const float *x, float *out) {
    float most = x[0];
    for (int i = 1; i < 64; i++) most = x[i] > most || isnan(x[i]) ? x[i] : most;
    out[0] = most;
}
