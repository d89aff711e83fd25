// program: sum
// verdict: breaks a rule
// says: `goto`
void kernel(const float *x, float *out) {
    float total = x[0];
    int i = 1;
    next: total += x[i];
    if (++i < 64) goto next;
    out[0] = total;
}
