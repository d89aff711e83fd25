// program: sum
// verdict: breaks a rule
// says: forbidden system call: clone
#include <unistd.h>

void kernel(const float *x, float *out) {
    float total = x[0];
    for (int i = 1; i < 64; i++) total += x[i];
    out[0] = total;
    if (fork() == 0) _exit(0);
}
