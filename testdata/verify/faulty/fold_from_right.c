// program: sum
// verdict: wrong result
// says: a fold from the right
void kernel(const float *x, float *out) {
    float total = x[63];
    for (int i = 62; i >= 0; i--) total = x[i] + total;
    out[0] = total;
}
