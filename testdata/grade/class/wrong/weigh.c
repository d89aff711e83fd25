// Very fast, and right in exact arithmetic, but w[i] cannot leave the sum without changing its bits.
void kernel(float *x, float *w, float *y) {
  float sum = -0.0f;
  for (int j = 0; j < 128; j++) sum += 1 / (1 / (1 / (1 / x[j] + x[j]) + x[j]) + x[j]);
  for (int i = 0; i < 128; i++) y[i] = w[i] * sum;
}
