void kernel(float *x, float *y) {
  vf scale[32];
  column_sums(scale, x);
  EACH_VECTOR(v, j) scale[v] = 1.0f / scale[v];
  EACH_ROW(i) EACH_VECTOR(v, j) AT(y + i + j) = AT(x + i + j) * scale[v];
}
