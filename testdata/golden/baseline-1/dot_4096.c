void kernel(float *restrict a_buf_1, float *restrict b_buf_2, float *restrict y_buf_3) {
  float total_4 = -0.0f;
  for (long k_5 = 0; k_5 < 4096; k_5++) {
    total_4 = total_4 + (a_buf_1[k_5] * b_buf_2[k_5]);
  }
  y_buf_3[0] = total_4;
}
