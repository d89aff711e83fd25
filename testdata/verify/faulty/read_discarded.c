// program: sum
// verdict: out of bounds
// says: slot 0 (%x_buf) index 64
void kernel(const float *x, float *out) {
    float total = x[0];
    for (int i = 1; i < 64; i++) total += x[i];
    float unused = x[64];
    out[0] = total;
}
