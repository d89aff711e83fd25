// program: sum
// verdict: crashed
// says: memory limit
static volatile float scratch[1ll << 31];

void kernel(const float *x, float *out) {
    scratch[(int)x[0] & 1] = x[1];
    out[0] = scratch[1];
}
