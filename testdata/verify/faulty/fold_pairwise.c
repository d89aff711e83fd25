// program: sum
// verdict: wrong result
// says: a pairwise fold
void kernel(const float *x, float *out) {
    float t[64];
    for (int i = 0; i < 64; i++) t[i] = x[i];
    for (int n = 32; n > 0; n /= 2)
        for (int i = 0; i < n; i++) t[i] = t[2 * i] + t[2 * i + 1];
    out[0] = t[0];
}
