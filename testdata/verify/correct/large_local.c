// program: staged
void kernel(const float *x, float *out) {
    volatile float kept[3 << 20]; /* more than a usual stack */
    for (int i = 0; i < 64; i++) kept[i << 15] = x[i] * x[i];
    for (int i = 0; i < 64; i++) out[i] = kept[i << 15] + x[i];
}
