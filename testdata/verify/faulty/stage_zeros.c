// program: staged
// verdict: wrong result
// says: a stage that zeroes its temporary
void kernel(const float *x, float *out) {
    float kept[64];
    for (int i = 0; i < 64; i++) kept[i] = 0.0f;
    for (int i = 0; i < 64; i++) out[i] = kept[i] + x[i];
}
