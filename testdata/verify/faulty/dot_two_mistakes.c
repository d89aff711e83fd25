// program: dot
// verdict: wrong result
// says: the cause is a fold from the right
// says: there is also a fold from zero
void kernel(const float *a, const float *b, float *out) {
    float total = 0.0f;
    for (int i = 36; i >= 0; i--) total += a[i] * b[i];
    out[0] = total;
}
