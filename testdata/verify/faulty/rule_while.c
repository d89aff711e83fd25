// program: sum
// verdict: breaks a rule
// says: `while`
void kernel(const float *x, float *out) {
    float total = x[0];
    int i = 1;
    while (i < 64) total += x[i++];
    out[0] = total;
}
