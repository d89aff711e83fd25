// program: tail
// flag: --no-rules
// verdict: out of bounds
// says: outside a block from malloc
#include <stdlib.h>

void kernel(float *x, float *y) {
    float *t = malloc(126 * sizeof *t);
    for (int i = 0; i < 127; i++) t[i] = x[i] * x[i];
    for (int i = 0; i < 127; i++) y[i] = t[i];
    free(t);
}
