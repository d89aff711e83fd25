// program: pad
// verdict: output never written
// says: slot 1 (%out) index 0
void kernel(const float *x, float *out) {
    for (int i = 0; i < 40; i++) out[i + 1] = x[i];
}
