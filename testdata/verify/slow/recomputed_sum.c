// program: normalize
// change: recomputed at 10
// says: it runs 100 times, and 1 of those would do
// says: does not depend on the loop at line 16
// says: grading would refuse it, at line 10
// reads: 101
__attribute__((noinline)) static float total(const float *x) {
    float sum = x[0];
    int k = 1;
    do sum += ((const volatile float *)x)[k];
    while (++k < 100);
    return sum;
}

void kernel(const float *x, float *out) {
    for (int i = 0; i < 100; i++) out[i] = x[i] * (1.0f / total(x));
}
