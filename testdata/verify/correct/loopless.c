// program: copy_short
void kernel(float *restrict x, float *restrict out) {
    out[0] = x[0], out[1] = x[1], out[2] = x[2], out[3] = x[3];
}
