void kernel(float *restrict a_buf_1, float *restrict b_buf_2, float *restrict c_buf_3) {
  for (long i_4 = 0; i_4 < 128; i_4++) {
    for (long i_5 = 0; i_5 < 127; i_5++) {
      float product_6 = -0.0f;
      for (long k_7 = 0; k_7 < 128; k_7++) {
        product_6 = product_6 + (a_buf_1[128*i_4 + k_7] * b_buf_2[127*k_7 + i_5]);
      }
      c_buf_3[127*i_4 + i_5] = product_6;
    }
  }
}
