// program: sum
// verdict: crashed
// says: stack overflow
void kernel(const float *x, float *out) {
    volatile float scratch[1 << 29];
    volatile int at = 0; // with a constant index, clang keeps only that element
    scratch[at] = x[0];
    out[0] = scratch[at];
}
