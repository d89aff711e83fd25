// program: matmul
// change: serial at 9
// says: steps through %b_buf 63 elements at a time. The loop at line 7 walks %b_buf in sequence
// reads: 63 48
void kernel(const float *a, const float *b, float *c) {
    for (int i = 0; i < 48; i++)
        for (int j = 0; j < 63; j++) {
            float sum = -0.0f;
            for (int k = 0; k < 64; k++) sum += a[64 * i + k] * b[63 * k + j];
            c[63 * i + j] = sum;
        }
}
