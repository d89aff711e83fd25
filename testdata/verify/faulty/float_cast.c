// program: positive
// verdict: undefined behaviour
// says: a cast to an integer
#include <stdbool.h>

void kernel(const float *x, bool *out) {
    for (int i = 0; i < 40; i++) out[i] = (int)x[i] > 0 || x[i] > 0.0f;
}
