void kernel(float *restrict x_buf_1, float *restrict m_buf_2, float *restrict v_buf_3) {
  float total_4[127];
  for (long i_5 = 0; i_5 < 127; i_5++) {
    float v_6 = -0.0f;
    for (long k_7 = 0; k_7 < 512; k_7++) {
      v_6 = v_6 + x_buf_1[127*k_7 + i_5];
    }
    total_4[i_5] = v_6;
  }
  for (long i_8 = 0; i_8 < 127; i_8++) {
    m_buf_2[i_8] = total_4[i_8] * 0.001953125f;
  }
  for (long i_9 = 0; i_9 < 127; i_9++) {
    float squares_10 = -0.0f;
    float d_11 = (total_4[i_9] * 0.001953125f) * -1.0f;
    for (long k_12 = 0; k_12 < 512; k_12++) {
      float d_13 = x_buf_1[127*k_12 + i_9] + d_11;
      squares_10 = squares_10 + (d_13 * d_13);
    }
    v_buf_3[i_9] = squares_10 * 0.001953125f;
  }
}
