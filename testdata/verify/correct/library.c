// program: sum
// never says: not checked
#include <float.h>
#include <limits.h>
#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

// The system's headers and the optimizer turn these lines into calls that the source never names.
static float zeros[4096], ones[4096];
static volatile float ignored;

void kernel(const float *x, float *out) {
    for (int i = 0; i < 4096; i++) zeros[i] = 0.0f;
    for (int i = 0; i < 4096; i++) ones[i] = 1.0f;
    float copy[64];
    memset(copy, 0, sizeof copy);
    memcpy(copy, x, sizeof copy);
    unsigned at = (isnan(x[0]) != 0) + (isinf(x[1]) != 0) + (signbit(x[2]) != 0) + (isfinite(x[3]) != 0) + (fpclassify(x[4]) == FP_ZERO);
    ignored = sinf(x[0]) + cosf(x[0]) + powf(10.0f, x[1]) + zeros[at] + ones[at] + INFINITY;
    float large[8192];
    for (int i = 0; i < 8192; i++) large[i] = x[i % 64];
    ignored = large[at];

    float total = copy[0];
    for (int i = 1; i < 64; i++) total += copy[i];
    *out = total;
}
