void kernel(float *x, float *w1, float *b1, float *w2, float *b2, float *y) {
  float hidden[2048];
  matmul(hidden, x, w1, 32, 128, 64);
  for (int i = 0; i < 2048; i += 4) AT(hidden + i) = vmax(AT(hidden + i) + AT(b1 + i % 64), splat(0.0f));
  matmul(y, hidden, w2, 32, 64, 16);
  for (int i = 0; i < 512; i += 4) AT(y + i) += AT(b2 + i % 16);
}
