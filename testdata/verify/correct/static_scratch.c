// program: accumulate
void kernel(const float *x, float *out) {
    static float acc[1];
    acc[0] = 0.0f;
    for (int i = 0; i < 40; i++) acc[0] += x[i];
    out[0] = acc[0];
}
