// program: sum
// verdict: timed out
// says: time limit
void kernel(const float *x, float *out) {
    for (volatile int i = 0; i < 64; i += 0) out[0] = x[0];
}
