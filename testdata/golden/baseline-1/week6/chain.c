static inline float uir_max_f32(float a, float b) { return a > b ? a : b > a ? b : a == b && a != 0.0f ? a : a + b; }

void kernel(float *restrict x_buf_1, float *restrict y_buf_2, float *restrict z_buf_3) {
  for (long i_4 = 0; i_4 < 65536; i_4++) {
    float x_5 = x_buf_1[i_4];
    z_buf_3[i_4] = uir_max_f32((x_5 * 2.5f) + y_buf_2[i_4], 0.0f) * x_5;
  }
}
