void kernel(float *x, float *w, float *y) {
  float padded[8][34][34] = {0};
  for (int row = 0; row < 256; row++) memcpy(&padded[row / 32][row % 32 + 1][1], x + row * 32, 128);
  for (int out = 0; out < 8; out++)
    for (int i = 0; i < 32; i++) {
      vf sum[8];
      UNROLL for (int v = 0; v < 8; v++) sum[v] = splat(-0.0f);
      for (int tap = 0; tap < 9; tap++)
        for (int in = 0; in < 8; in++) {
          const float *window = &padded[in][i + tap / 3][tap % 3];
          UNROLL for (int v = 0; v < 8; v++) sum[v] += AT(window + 4 * v) * w[(tap * 8 + in) * 8 + out];
        }
      UNROLL for (int v = 0; v < 8; v++) AT(y + (out * 32 + i) * 32 + 4 * v) = sum[v];
    }
}
