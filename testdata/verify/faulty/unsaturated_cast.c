// program: shift
// verdict: undefined behaviour
// says: C's cast in place of cast
// never says: C's <<
void kernel(const float *x, int *out) {
    for (int i = 0; i < 64; i++) out[i] = (int)(1u << ((int)x[i] & 31));
}
