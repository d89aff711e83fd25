void kernel(float *a, float *b, float *y) {
  for (int j = 0; j < 256; j += 4) AT(y + j) = splat(-0.0f);
  for (int i = 0; i < 65536; i += 256)
    for (int j = 0; j < 256; j += 4) AT(y + j) += AT(a + i + j) * AT(b + i + j);
}
