// program: row_sums
// change: recomputed at 9
// says: it runs 256 times, and 4 of those would do
// says: only when what it reads changes
// reads: 65
void kernel(const float *x, float *out) {
    for (int n = 0; n < 256; n++) {
        float sum = -0.0f;
        for (int k = 0; k < 64; k++) sum += x[n / 64 * 64 + k];
        out[n] = x[n] * sum;
    }
}
