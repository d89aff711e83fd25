// program: digits
// verdict: wrong result
// says: C's / in place of div
// says: C's % in place of mod
void kernel(const int *a, int *out) {
    for (int i = 0; i < 64; i++) out[i] = a[i] / 10 ^ a[i] % 10;
}
