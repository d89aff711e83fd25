void kernel(float *restrict x_buf_1, float *restrict m_buf_2, float *restrict v_buf_3) {
  float total_4 = -0.0f;
  for (long k_5 = 0; k_5 < 2048; k_5++) {
    total_4 = total_4 + x_buf_1[k_5];
  }
  float mean_6 = total_4 * 0.00048828125f;
  m_buf_2[0] = mean_6;
  float minus_7 = mean_6 * -1.0f;
  float squares_8 = -0.0f;
  for (long k_9 = 0; k_9 < 2048; k_9++) {
    float d_10 = x_buf_1[k_9] + minus_7;
    squares_8 = squares_8 + (d_10 * d_10);
  }
  v_buf_3[0] = squares_8 * 0.00048828125f;
}
