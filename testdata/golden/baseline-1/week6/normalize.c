void kernel(float *restrict x_buf_1, float *restrict y_buf_2) {
  float total_3[127];
  for (long i_4 = 0; i_4 < 127; i_4++) {
    float v_5 = -0.0f;
    for (long k_6 = 0; k_6 < 512; k_6++) {
      v_5 = v_5 + x_buf_1[127*k_6 + i_4];
    }
    total_3[i_4] = v_5;
  }
  for (long i_7 = 0; i_7 < 512; i_7++) {
    for (long i_8 = 0; i_8 < 127; i_8++) {
      y_buf_2[127*i_7 + i_8] = x_buf_1[127*i_7 + i_8] * (1.0f / total_3[i_8]);
    }
  }
}
