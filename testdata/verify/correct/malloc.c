// program: half
// flag: --no-rules
// never says: not checked
#include <assert.h>
#include <stdio.h>
#include <stdlib.h>

void kernel(float *x, float *y) {
    float *t = malloc(1000 * sizeof *t), *u = aligned_alloc(64, 4096 * sizeof *u), *zeros = calloc(3, sizeof *zeros);
    assert(u && zeros[2] == 0);
    if (!t) {
        fprintf(stderr, "out of memory\n");
        exit(1);
    }
    for (int i = 0; i < 1000; i++) t[i] = x[i];
    t = realloc(t, 4096 * sizeof *t);
    for (int i = 1000; i < 4096; i++) t[i] = x[i];
    for (int i = 0; i < 4096; i++) u[i] = t[i] * 0.5f;
    for (int i = 0; i < 4096; i++) y[i] = u[i];
    free(t), free(u), free(zeros);

    /* Freeing these would have glibc shrink its heap. */
    void *volatile large[4];
    for (int i = 0; i < 4; i++) large[i] = malloc(200000);
    for (int i = 0; i < 4; i++) free(large[i]);
}
