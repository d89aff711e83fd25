void kernel(float *x, float *mean, float *variance) {
  column_sums(mean, x);
  for (int j = 0; j < 256; j += 4) {
    AT(mean + j) *= 0.00390625f;
    AT(variance + j) = splat(-0.0f);
  }
  for (int i = 0; i < 65536; i += 256)
    for (int j = 0; j < 256; j += 4) {
      vf d = AT(x + i + j) - AT(mean + j);
      AT(variance + j) += d * d;
    }
  for (int j = 0; j < 256; j += 4) AT(variance + j) *= 0.00390625f;
}
