// program: normalize
// verdict: wrong result
// says: the cause is a / b in place of
void kernel(const float *x, float *out) {
    float total = x[0];
    for (int i = 1; i < 100; i++) total += x[i];
    for (int i = 0; i < 100; i++) out[i] = x[i] / total;
}
