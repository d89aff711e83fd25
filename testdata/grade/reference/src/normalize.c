void kernel(float *x, float *y) {
  float scale[256];
  column_sums(scale, x);
  for (int j = 0; j < 256; j += 4) AT(scale + j) = 1.0f / AT(scale + j);
  for (int i = 0; i < 65536; i += 256)
    for (int j = 0; j < 256; j += 4) AT(y + i + j) = AT(x + i + j) * AT(scale + j);
}
