// program: dot
// verdict: wrong result
// says: a fold in lanes (4 of them)
void kernel(const float *a, const float *b, float *out) {
    float lanes[4] = {-0.0f, -0.0f, -0.0f, -0.0f};
    for (int i = 0; i < 37; i++) lanes[i % 4] += a[i] * b[i];
    out[0] = (lanes[0] + lanes[1]) + (lanes[2] + lanes[3]);
}
