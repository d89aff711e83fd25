// program: max
// verdict: wrong result
// says: a max that 
void kernel(const float *x, float *out) {
    float most = x[0];
    for (int i = 1; i < 64; i++) most = most > x[i] ? most : x[i];
    out[0] = most;
}
