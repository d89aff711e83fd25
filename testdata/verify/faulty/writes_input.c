// program: sum
// verdict: write to an input
// says: slot 0 (%x_buf) index 1
void kernel(volatile float *x, float *out) {
    for (int i = 1; i < 64; i++) x[i] += x[i - 1];
    out[0] = x[63];
}
