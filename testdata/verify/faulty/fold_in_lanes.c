// program: sum
// verdict: wrong result
// says: a fold in lanes (4
void kernel(const float *x, float *out) {
    float lane[4] = {0};
    for (int i = 0; i < 64; i++) lane[i % 4] += x[i];
    out[0] = (lane[0] + lane[1]) + (lane[2] + lane[3]);
}
