// program: sum
// verdict: wrong result
// says: a fold from zero
void kernel(const float *x, float *out) {
    float total = 0.0f;
    for (int i = 0; i < 64; i++) total += x[i];
    out[0] = total;
}
