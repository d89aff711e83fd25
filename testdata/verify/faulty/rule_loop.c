// program: copy_short
// verdict: breaks a rule
// says: rule_loop.c:5: breaks a rule: `for`
void kernel(const float *x, float *out) {
    for (int i = 0; i < 4; i++) out[i] = x[i];
}
