void kernel(float *restrict x_buf_1, float *restrict y_buf_2) {
  for (long i_3 = 0; i_3 < 128; i_3++) {
    for (long i_4 = 0; i_4 < 256; i_4++) {
      for (long i_5 = 0; i_5 < 16; i_5++) {
        for (long i_6 = 0; i_6 < 8; i_6++) {
          y_buf_2[32768*i_3 + 2048*i_5 + 8*i_4 + i_6] = x_buf_1[16384*i_4 + 2048*i_6 + 16*i_3 + i_5];
        }
      }
    }
  }
}
