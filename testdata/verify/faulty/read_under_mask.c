// program: pad
// verdict: out of bounds
// says: slot 0 (%x_buf) index -1
void kernel(const float *x, float *out) {
    for (int i = 0; i < 42; i++) {
        float value = x[i < 41 ? i - 1 : 0];
        out[i] = i >= 1 && i < 41 ? value : 0.0f;
    }
}
