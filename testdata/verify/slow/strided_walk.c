// program: transpose_wide
// change: strided at 10
// says: steps through %x_buf 1024 elements at a time
// says: tile the two loops
// reads: 1
#define EACH(i, n) for (int i = 0; i < n; i++)

void kernel(const float *x, float *out) {
    EACH(i, 4) out[i] = 0;
    EACH(j, 1024) EACH(i, 64) out[64 * j + i] = x[1024 * i + j];
}
