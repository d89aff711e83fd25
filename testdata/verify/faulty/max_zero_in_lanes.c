// program: max_long
// verdict: wrong result
// says: zero
// never says: NaN
static float most(float a, float b) { return a != a || a > b ? a : b; }

void kernel(const float *x, float *out) {
    float lanes[4] = {x[0], x[1], x[2], x[3]};
    for (int i = 4; i < 65536; i++) lanes[i % 4] = most(lanes[i % 4], x[i]);
    out[0] = most(most(lanes[2], lanes[0]), most(lanes[3], lanes[1]));
}
