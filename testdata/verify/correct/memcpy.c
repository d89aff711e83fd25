// program: pad
#include <string.h>

void kernel(const float *x, float *out) {
    memset(out, 0, 42 * sizeof *out);
    memcpy(out + 1, x, 40 * sizeof *x);
}
