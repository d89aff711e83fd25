// program: staged
// verdict: wrong result
// says: a stage that reads the wrong element
void kernel(const float *x, float *out) {
    float kept[64];
    for (int i = 0; i < 64; i++) kept[i] = x[i] * x[i];
    for (int i = 0; i < 64; i++) out[i] = kept[0] + x[i];
}
