static inline float uir_max_f32(float a, float b) { return a > b ? a : b > a ? b : a == b && a != 0.0f ? a : a + b; }

void kernel(float *restrict x_buf_1, float *restrict w1_buf_2, float *restrict b1_buf_3, float *restrict w2_buf_4, float *restrict b2_buf_5, float *restrict y_buf_6) {
  static float h_7[2048];
  for (long i_8 = 0; i_8 < 32; i_8++) {
    for (long i_9 = 0; i_9 < 64; i_9++) {
      float first_10 = -0.0f;
      for (long k_11 = 0; k_11 < 128; k_11++) {
        first_10 = first_10 + (x_buf_1[128*i_8 + k_11] * w1_buf_2[64*k_11 + i_9]);
      }
      h_7[64*i_8 + i_9] = uir_max_f32(first_10 + b1_buf_3[i_9], 0.0f);
    }
  }
  for (long i_12 = 0; i_12 < 32; i_12++) {
    for (long i_13 = 0; i_13 < 16; i_13++) {
      float second_14 = -0.0f;
      for (long k_15 = 0; k_15 < 64; k_15++) {
        second_14 = second_14 + (h_7[64*i_12 + k_15] * w2_buf_4[16*k_15 + i_13]);
      }
      y_buf_6[16*i_12 + i_13] = second_14 + b2_buf_5[i_13];
    }
  }
}
