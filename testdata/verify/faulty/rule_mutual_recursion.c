// program: sum
// verdict: breaks a rule
// says: odd -> even -> odd
static float even(const float *x, int last);
static float odd(const float *x, int last) { return even(x, last - 1) + x[last]; }
static float even(const float *x, int last) { return last ? odd(x, last - 1) + x[last] : x[0]; }

void kernel(const float *x, float *out) {
    out[0] = odd(x, 63);
}
