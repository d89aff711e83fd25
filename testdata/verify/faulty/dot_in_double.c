// program: dot
// verdict: wrong result
// never says: the cause is
// says: only the last bits differ
void kernel(const float *a, const float *b, float *out) {
    double total = a[0] * b[0];
    for (int i = 1; i < 37; i++) total += a[i] * b[i];
    out[0] = total;
}
