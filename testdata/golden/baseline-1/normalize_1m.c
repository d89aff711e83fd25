void kernel(float *restrict x_buf_1, float *restrict y_buf_2) {
  float total_3 = -0.0f;
  for (long k_4 = 0; k_4 < 1048576; k_4++) {
    total_3 = total_3 + x_buf_1[k_4];
  }
  float scale_5 = 1.0f / total_3;
  for (long i_6 = 0; i_6 < 1048576; i_6++) {
    y_buf_2[i_6] = x_buf_1[i_6] * scale_5;
  }
}
