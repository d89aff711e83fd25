// program: dot
// verdict: wrong result
// says: a fold from zero
void kernel(const float *a, const float *b, float *out) {
    float total = 0.0f;
    for (int i = 0; i < 37; i++) total += a[i] * b[i];
    out[0] = total;
}
