void kernel(float *x, float *m, float *y) {
  float fraction[256];
  for (int j = 0; j < 256; j += 4) {
    vf square = AT(x + j) * AT(x + j), f = square;
    for (int level = 1; level <= 12; level++) f = 1.0f / (f + (float)level) + square;
    AT(fraction + j) = f;
  }
  for (int i = 0; i < 65536; i += 256)
    for (int j = 0; j < 256; j += 4) AT(y + i + j) = AT(m + i + j) * AT(fraction + j);
}
