// program: dense
// verdict: wrong result
// says: 4 mistakes together give these very bits
// says: libm's expf
// says: libm's logf
// says: a / b in place of
// says: a sum that starts from the bias
// says: whose shape is [4 5]
// never says: exp2f
// never says: from zero
#include <math.h>

void kernel(const float *x, const float *w, const float *b, float *out) {
    for (int i = 0; i < 4; i++)
        for (int j = 0; j < 5; j++) {
            float z = b[j];
            for (int k = 0; k < 6; k++) z += x[6 * i + k] * w[5 * k + j];
            out[5 * i + j] = logf(expf(z) / (1.0f + z * z));
        }
}
