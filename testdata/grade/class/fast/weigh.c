void kernel(float *restrict x, float *restrict w, float *restrict y) {
  for (int i = 0; i < 128; i++) y[i] = -0.0f;
  for (int j = 0; j < 128; j++) {
    float f = 1 / (1 / (1 / (1 / x[j] + x[j]) + x[j]) + x[j]);
    for (int i = 0; i < 128; i++) y[i] += w[i] * f;
  }
}
