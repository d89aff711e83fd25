// program: tail
// flag: --no-rules
// verdict: breaks a rule
// says: reached_by_pointer.c:9: breaks a rule: a call to `rand`
// never says: `srand`
#include <stdlib.h>

int main(void) { return srand(1), rand(); }
static void shuffle(void) { rand(); }
static void (*steps[])(void) = {shuffle};

void kernel(float *x, float *y) {
    steps[0]();
    for (int i = 0; i < 127; i++) y[i] = x[i] * x[i];
}
