// program: transpose
// verdict: wrong result
// says: a reshape in place of a permute
void kernel(const float *x, float *out) {
    for (int i = 0; i < 48; i++) out[i] = x[i];
}
