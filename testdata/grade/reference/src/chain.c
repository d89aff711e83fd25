void kernel(float *x, float *y, float *z) {
  for (int i = 0; i < 65536; i += 4) {
    vf sum = AT(x + i) * 2.5f + AT(y + i);
    AT(z + i) = (vf)((vi)sum & ~(sum <= 0.0f)) * AT(x + i);
  }
}
