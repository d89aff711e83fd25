// program: accumulate
// verdict: uninitialized memory
// says: uninitialized local
void kernel(const float *x, float *out) {
    float acc[1];
    for (int i = 0; i < 40; i++) acc[0] += x[i];
    out[0] = acc[0];
}
