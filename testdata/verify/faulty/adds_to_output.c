// program: accumulate
// verdict: uninitialized memory
// says: read before it is written
void kernel(const float *x, float *out) {
    for (int i = 0; i < 40; i++) out[0] += x[i];
}
