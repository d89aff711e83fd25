static inline float uir_max_f32(float a, float b) { return a > b ? a : b > a ? b : a == b && a != 0.0f ? a : a + b; }

void kernel(float *restrict x_buf_1, float *restrict w1_buf_2, float *restrict b1_buf_3, float *restrict w2_buf_4, float *restrict b2_buf_5, float *restrict y_buf_6) {
  static float first_7[32768];
  for (long i_8 = 0; i_8 < 128; i_8++) {
    for (long i_9 = 0; i_9 < 256; i_9++) {
      float v_10 = -0.0f;
      for (long k_11 = 0; k_11 < 784; k_11++) {
        v_10 = v_10 + (x_buf_1[784*i_8 + k_11] * w1_buf_2[256*k_11 + i_9]);
      }
      first_7[256*i_8 + i_9] = v_10;
    }
  }
  for (long i_12 = 0; i_12 < 128; i_12++) {
    for (long i_13 = 0; i_13 < 10; i_13++) {
      float second_14 = -0.0f;
      for (long k_15 = 0; k_15 < 256; k_15++) {
        second_14 = second_14 + (uir_max_f32(first_7[256*i_12 + k_15] + b1_buf_3[k_15], 0.0f) * w2_buf_4[10*k_15 + i_13]);
      }
      y_buf_6[10*i_12 + i_13] = second_14 + b2_buf_5[i_13];
    }
  }
}
