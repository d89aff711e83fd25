void kernel(float *restrict x_buf_1, float *restrict m_buf_2, float *restrict y_buf_3) {
  for (long i_4 = 0; i_4 < 256; i_4++) {
    for (long i_5 = 0; i_5 < 256; i_5++) {
      float x_6 = x_buf_1[i_5];
      float square_7 = x_6 * x_6;
      float r1_8 = 1.0f / (((1.0f / (square_7 + 1.0f)) + square_7) + 2.0f);
      float g3_9 = ((1.0f / ((r1_8 + square_7) + 3.0f)) + square_7) + 4.0f;
      float f4_10 = (1.0f / (((1.0f / g3_9) + square_7) + 5.0f)) + square_7;
      float r6_11 = 1.0f / (((1.0f / (f4_10 + 6.0f)) + square_7) + 7.0f);
      float g8_12 = ((1.0f / ((r6_11 + square_7) + 8.0f)) + square_7) + 9.0f;
      float f9_13 = (1.0f / (((1.0f / g8_12) + square_7) + 10.0f)) + square_7;
      float r11_14 = 1.0f / (((1.0f / (f9_13 + 11.0f)) + square_7) + 12.0f);
      y_buf_3[256*i_4 + i_5] = m_buf_2[256*i_4 + i_5] * (r11_14 + square_7);
    }
  }
}
