// program: staged
// verdict: undefined behaviour
// says: array index out of bounds
void kernel(const float *x, float *out) {
    static float kept[63];
    for (int i = 0; i < 64; i++) kept[i] = x[i] * x[i];
    for (int i = 0; i < 64; i++) out[i] = kept[i] + x[i];
}
