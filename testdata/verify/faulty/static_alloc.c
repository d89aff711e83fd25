// program: accumulate
// verdict: second call gives another answer
// says: an alloc must be zeroed on every call
void kernel(const float *x, float *out) {
    static float acc[1];
    for (int i = 0; i < 40; i++) acc[0] += x[i];
    out[0] = acc[0];
}
