// program: transpose
// verdict: output never written
// says: at: %t[0, 5], whose shape is [8 6]
// says: wrong: the last column
void kernel(const float *x, float *out) {
    for (int i = 0; i < 8; i++)
        for (int j = 0; j < 5; j++) out[6 * i + j] = x[8 * j + i];
}
