// program: sum
// verdict: crashed
// says: a null pointer
#include <string.h>

static char *volatile nowhere;
static volatile size_t length = 64;

void kernel(const float *x, float *out) {
    out[0] = x[0];
    memset(nowhere, 1, length);
}
