// program: sum
// verdict: crashed
// says: stack overflow
void kernel(const float *x, float *out) {
    volatile float scratch[1 << 29];
    scratch[0] = x[0];
    out[0] = scratch[0];
}
