// program: normalize
// verdict: wrong result
// says: an expand that gives zeros
void kernel(const float *x, float *out) {
    for (int i = 0; i < 100; i++) out[i] = x[i] * 0.0f;
}
