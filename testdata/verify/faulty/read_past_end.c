// program: sum
// verdict: out of bounds
// says: read_past_end.c:6: out of bounds
void kernel(const float *x, float *out) {
    float total = x[0];
    for (int i = 1; i <= 64; i++) total += x[i];
    out[0] = total;
}
