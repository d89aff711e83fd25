// A comparison is the language's max, but for NaNs and the sign of a zero. A sum is NaN if any term is, so the slow
// way is taken whenever the quick one could be wrong.
void kernel(float *x, float *y) {
  vf top[4], sum[4];
  UNROLL for (int v = 0; v < 4; v++) top[v] = sum[v] = AT(x + 4 * v);
  for (int i = 16; i < 65536; i += 16) {
    __builtin_prefetch(x + MIN(i + 512, 65535));
    UNROLL for (int v = 0; v < 4; v++) {
      vf next = AT(x + i + 4 * v);
#ifdef __SSE__
      top[v] = __builtin_ia32_maxps(top[v], next);
#else
      top[v] = pick(top[v] > next, top[v], next);
#endif
      sum[v] += next;
    }
  }
  float lanes[16];
  UNROLL for (int v = 0; v < 4; v++) AT(lanes + 4 * v) = top[v] + sum[v] * 0.0f;
  y[0] = largest(lanes, 16)[0];
  if (y[0] != y[0] || y[0] == 0) y[0] = largest(x, 65536)[0];
}
