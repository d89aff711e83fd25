// program: shift
// verdict: undefined behaviour
// says: C's << in place of shl
void kernel(const float *x, int *out) {
    for (int i = 0; i < 64; i++) out[i] = (int)(1u << (x[i] != x[i] ? 0 : x[i] >= 0x1p31f ? 0x7fffffff : x[i] < -0x1p31f ? 0 : (int)x[i]));
}
