void kernel(float *restrict x_buf_1, float *restrict w_buf_2, float *restrict y_buf_3) {
  for (long i_4 = 0; i_4 < 8; i_4++) {
    for (long i_5 = 0; i_5 < 32; i_5++) {
      long at_6 = i_5 - 1 < 0 ? 0 : i_5 - 1;
      long at_7 = i_5 + 1 > 31 ? 31 : i_5 + 1;
      for (long i_8 = 0; i_8 < 32; i_8++) {
        float sums_9 = -0.0f;
        long at_10 = i_8 - 1 < 0 ? 0 : i_8 - 1;
        long at_11 = i_8 + 1 > 31 ? 31 : i_8 + 1;
        for (long k_12 = 0; k_12 < 9; k_12++) {
          for (long k_13 = 0; k_13 < 8; k_13++) {
            float v_14 = (k_12 < 6) ? ((i_8 < 31) ? x_buf_1[1024*k_13 + 32*i_5 + at_11] : 0.0f) : ((k_12 < 7) ? ((i_5 < 31) ? ((i_8 < 1) ? 0.0f : x_buf_1[1024*k_13 + 32*at_7 + at_10]) : 0.0f) : ((k_12 < 8) ? ((i_5 < 31) ? x_buf_1[1024*k_13 + 32*at_7 + i_8] : 0.0f) : ((i_5 < 31) ? ((i_8 < 31) ? x_buf_1[1024*k_13 + 32*at_7 + at_11] : 0.0f) : 0.0f)));
            float windows_15 = (k_12 < 1) ? ((i_5 < 1) ? 0.0f : ((i_8 < 1) ? 0.0f : x_buf_1[1024*k_13 + 32*at_6 + at_10])) : ((k_12 < 2) ? ((i_5 < 1) ? 0.0f : x_buf_1[1024*k_13 + 32*at_6 + i_8]) : ((k_12 < 3) ? ((i_5 < 1) ? 0.0f : ((i_8 < 31) ? x_buf_1[1024*k_13 + 32*at_6 + at_11] : 0.0f)) : ((k_12 < 4) ? ((i_8 < 1) ? 0.0f : x_buf_1[1024*k_13 + 32*i_5 + at_10]) : ((k_12 < 5) ? x_buf_1[1024*k_13 + 32*i_5 + i_8] : v_14))));
            sums_9 = sums_9 + (windows_15 * w_buf_2[64*k_12 + 8*k_13 + i_4]);
          }
        }
        y_buf_3[1024*i_4 + 32*i_5 + i_8] = sums_9;
      }
    }
  }
}
