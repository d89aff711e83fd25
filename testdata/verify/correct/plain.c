// program: normalize
void kernel(const float *x, float *out) {
    float total = x[0];
    for (int i = 1; i < 100; i++) total += x[i];
    for (int i = 0; i < 100; i++) out[i] = x[i] * (1.0f / total);
}
