// The language's sqrt, for x >= 1e-5, infinity or NaN.
static vf root(vf x) {
  vi e = ((vi)x >> 23) - 127;
  vf m = (vf)(((vi)x & 0x7fffff) | 0x3f800000);
  vi high = m > 1.4142135f;
  m = pick(high, m * 0.5f, m);
  vf s = (m - 1.0f) * (1.0f / (m + 1.0f)), t = s * s;
  vf q = (((0.3205989f * t + 0.41219857f) * t + 0.57707804f) * t + 0.9617967f) * t + 2.88539f;
  vf y = vexp2((__builtin_convertvector(e - high, vf) + s * q) * 0.5f);
  return pick(x <= 3.4028235e38f, (y + x * (1.0f / y)) * 0.5f, x);
}

// Four rows at a time, while they are in cache. The last vector of a row overlaps the one before it.
void kernel(float *x, float *gain, float *bias, float *y) {
  for (int i = 0; i < 32; i += 4, x += 4 * 511, y += 4 * 511) {
    vf mean = row_sums(x, 511) * 0.0019569471f, squares = splat(-0.0f), c[4];
    for (int j = 0; j < 508; j += 4) {
      columns(c, x + j, 511);
      UNROLL for (int v = 0; v < 4; v++) squares += (c[v] - mean) * (c[v] - mean);
    }
    columns(c, x + 507, 511);
    UNROLL for (int v = 1; v < 4; v++) squares += (c[v] - mean) * (c[v] - mean);
    vf scale = 1.0f / root(squares * 0.0019569471f + 1e-5f);
    for (int start = 0; start < 511; start += 4) {
      int j = MIN(start, 507);
      vf g = AT(gain + j), b = AT(bias + j);
      UNROLL for (int r = 0; r < 4; r++) AT(y + r * 511 + j) = (AT(x + r * 511 + j) - mean[r]) * scale[r] * g + b;
    }
  }
}
