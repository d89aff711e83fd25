void kernel(float *a, float *x, float *y) {
  for (int i = 0; i < 64; i += 8) {
    vf sum[2] = {splat(-0.0f), splat(-0.0f)}, c[4];
    for (int j = 0; j < 1024; j += 4)
      UNROLL for (int h = 0; h < 2; h++) {
        columns(c, a + (i + 4 * h) * 1024 + j, 1024);
        sum[h] = sum[h] + c[0] * x[j] + c[1] * x[j + 1] + c[2] * x[j + 2] + c[3] * x[j + 3];
      }
    AT(y + i) = sum[0];
    AT(y + i + 4) = sum[1];
  }
}
