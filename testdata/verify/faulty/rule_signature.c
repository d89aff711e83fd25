// program: sum
// verdict: breaks a rule
// says: want `void kernel(float *b0, float *b1)`
void kernel(const double *x, float *out) {
    out[0] = x[0];
}
