// program: sum
// verdict: breaks a rule
// says: `constructor`
__attribute__((__constructor__(101))) static void early(void) {}

void kernel(const float *x, float *out) {
    float total = x[0];
    for (int i = 1; i < 64; i++) total += x[i];
    out[0] = total;
}
