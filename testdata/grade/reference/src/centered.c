void kernel(float *x, float *y) {
  vf top[32], scale[32];
  EACH_VECTOR(v, j) top[v] = AT(x + j), scale[v] = splat(-0.0f);
  EACH_ROW(i) EACH_VECTOR(v, j) top[v] = vmax(top[v], AT(x + i + j));
  EACH_ROW(i) EACH_VECTOR(v, j) {
    vf d = AT(x + i + j) - top[v];
    scale[v] += d * d;
  }
  EACH_VECTOR(v, j) scale[v] = 1.0f / scale[v];
  EACH_ROW(i) EACH_VECTOR(v, j) AT(y + i + j) = (AT(x + i + j) - top[v]) * scale[v];
}
