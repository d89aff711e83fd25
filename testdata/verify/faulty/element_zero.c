// program: muladd
// verdict: wrong result
// says: element 0 read for every index
void kernel(const float *a, const float *b, float *out) {
    for (int i = 0; i < 64; i++) out[i] = a[0] * b[0] + a[0];
}
