// program: max_long
// verdict: wrong result
// never says: the cause is
#include <math.h>

void kernel(const float *x, float *out) {
    float m = x[0];
    for (int i = 1; i < 65536; i++)
        if (i % 1024 != 0 && (x[i] != x[i] || x[i] > m || (x[i] == m && !signbit(x[i])))) m = x[i];
    out[0] = m;
}
