void kernel(float *restrict a_buf_1, float *restrict b_buf_2, float *restrict y_buf_3) {
  for (long i_4 = 0; i_4 < 127; i_4++) {
    float sums_5 = -0.0f;
    for (long k_6 = 0; k_6 < 512; k_6++) {
      sums_5 = sums_5 + (a_buf_1[127*k_6 + i_4] * b_buf_2[127*k_6 + i_4]);
    }
    y_buf_3[i_4] = sums_5;
  }
}
