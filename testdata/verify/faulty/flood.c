// program: sum
// verdict: breaks a rule
// says: too much output
#include <stdio.h>

void kernel(const float *x, float *out) {
    for (;;) puts("more");
}
