void kernel(float *x, float *y) {
  y[0] = x[0] + x[0];
  y[1] = x[1] + x[1];
}
