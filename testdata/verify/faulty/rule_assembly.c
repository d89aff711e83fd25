// program: sum
// verdict: breaks a rule
// says: inline assembly
void kernel(const float *x, float *out) {
    float total = x[0];
    for (int i = 1; i < 64; i++) total += x[i];
    __asm__ volatile("");
    out[0] = total;
}
