void kernel(float *x, float *means, float *variances) {
  vf mean[32], squares[32];
  column_sums(mean, x);
  EACH_VECTOR(v, j) AT(means + j) = mean[v] *= 0.001953125f, squares[v] = splat(-0.0f);
  EACH_ROW(i) EACH_VECTOR(v, j) {
    vf d = AT(x + i + j) - mean[v];
    squares[v] += d * d;
  }
  EACH_VECTOR(v, j) AT(variances + j) = squares[v] * 0.001953125f;
}
