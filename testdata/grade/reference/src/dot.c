void kernel(float *a, float *b, float *y) {
  vf sum[32];
  EACH_VECTOR(v, j) sum[v] = splat(-0.0f);
  EACH_ROW(i) EACH_VECTOR(v, j) sum[v] += AT(a + i + j) * AT(b + i + j);
  EACH_VECTOR(v, j) AT(y + j) = sum[v];
}
