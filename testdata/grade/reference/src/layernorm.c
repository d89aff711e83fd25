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

void kernel(float *x, float *gain, float *bias, float *y) {
  float mean[256], scale[256], square[256];
  for (int i = 0; i < 256; i += 4) AT(mean + i) = row_sums(x + i * 64, 64) * 0.015625f;
  for (int i = 0; i < 256; i += 4) {
    for (int j = 0; j < 256; j += 4) {
      vf d = AT(x + i * 64 + j) - mean[i + j / 64];
      AT(square + j) = d * d;
    }
    AT(scale + i) = row_sums(square, 64) * 0.015625f + 1e-5f;
  }
  for (int i = 0; i < 256; i += 4) AT(scale + i) = 1.0f / root(AT(scale + i));
  for (int i = 0; i < 256; i++)
    for (int j = 0; j < 64; j += 4)
      AT(y + i * 64 + j) = (AT(x + i * 64 + j) - mean[i]) * scale[i] * AT(gain + j) + AT(bias + j);
}
