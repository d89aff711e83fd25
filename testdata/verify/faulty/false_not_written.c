// program: positive
// verdict: output never written
// says: got true
#include <stdbool.h>

void kernel(const float *x, bool *out) {
    for (int i = 0; i < 40; i++)
        if (x[i] > 0.0f) out[i] = true;
}
