// program: copy_short
// verdict: breaks a rule
// says: a call to `malloc`
// says: its results were right
#include <stdlib.h>
#include <string.h>

void kernel(const float *x, float *out) {
    float *scratch = malloc(16);
    memcpy(scratch, x, 16);
    memcpy(out, scratch, 16);
    free(scratch);
}
