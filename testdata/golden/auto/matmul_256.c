void kernel(float *restrict a_buf_1, float *restrict b_buf_2, float *restrict c_buf_3) {
  for (long i_4 = 0; i_4 < 256; i_4++) {
    float product_5[256];
    for (long i_6 = 0; i_6 < 256; i_6++) {
      product_5[i_6] = -0.0f;
    }
    for (long k_7 = 0; k_7 < 256; k_7++) {
      float a_flat_8 = a_buf_1[256*i_4 + k_7];
      for (long i_9 = 0; i_9 < 256; i_9++) {
        product_5[i_9] = product_5[i_9] + (a_flat_8 * b_buf_2[256*k_7 + i_9]);
      }
    }
    for (long i_10 = 0; i_10 < 256; i_10++) {
      c_buf_3[256*i_4 + i_10] = product_5[i_10];
    }
  }
}
