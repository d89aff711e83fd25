// program: tail
// flag: --no-rules
// verdict: out of bounds
// says: malloc_after_free.c:11: 
#include <stdlib.h>

void kernel(float *x, float *y) {
    float *t = malloc(200 * sizeof *t);
    for (int i = 0; i < 127; i++) t[64 + i] = x[i] * x[i];
    free(t);
    for (int i = 0; i < 127; i++) y[i] = t[64 + i];
}
