// program: tail
// flag: --no-rules
// verdict: uninitialized memory
// says: malloc's memory
#include <stdlib.h>

void kernel(float *x, float *y) {
    float *t = malloc(1 << 20);
    for (int i = 0; i < 127; i++) t[i] += x[i] * x[i];
    for (int i = 0; i < 127; i++) y[i] = t[i];
}
