// program: half
// flag: --no-rules
// never says: not checked
#include <stdio.h>
#include <time.h>

void reference(float *x, float *y); /* in another file */
static void show(float *y, int n);

void kernel(float *x, float *y) {
    for (int i = 0; i < 4096; i++) y[i] = x[i] * 0.5f;
}

static void show(float *y, int n) {
    if (n > 0) printf("%f\n", *y), show(y + 1, n - 1);
}

int main(void) {
    static float x[4096], y[4096];
    struct timespec now;
    while (clock_gettime(CLOCK_MONOTONIC, &now)) kernel(x, y);
    reference(x, y);
    show(y, 4);
}
