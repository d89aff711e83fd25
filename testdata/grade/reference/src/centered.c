void kernel(float *x, float *y) {
  vf top = largest(x, 32768);
  float total = -0.0f;
  for (int i = 0; i < 32768; i += 4) {
    vf d = AT(x + i) - top, square = d * d;
    total = total + square[0] + square[1] + square[2] + square[3];
  }
  float scale = 1.0f / total;
  for (int i = 0; i < 32768; i += 4) AT(y + i) = (AT(x + i) - top) * scale;
}
