// program: gather
// verdict: out of bounds
// says: C's % in place of mod
void kernel(const float *x, const int *i, float *out) { *out = x[*i % 8]; }
