// program: sum
// verdict: breaks a rule
// says: sum -> sum
static float sum(const float *x, int last) { return last ? sum(x, last - 1) + x[last] : x[0]; }

void kernel(const float *x, float *out) {
    out[0] = sum(x, 63);
}
