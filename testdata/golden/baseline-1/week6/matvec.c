void kernel(float *restrict a_buf_1, float *restrict x_buf_2, float *restrict y_buf_3) {
  for (long i_4 = 0; i_4 < 64; i_4++) {
    float sums_5 = -0.0f;
    for (long k_6 = 0; k_6 < 1024; k_6++) {
      sums_5 = sums_5 + (a_buf_1[1024*i_4 + k_6] * x_buf_2[k_6]);
    }
    y_buf_3[i_4] = sums_5;
  }
}
