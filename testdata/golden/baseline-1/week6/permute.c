void kernel(float *restrict x_buf_1, float *restrict y_buf_2) {
  for (long i_3 = 0; i_3 < 256; i_3++) {
    for (long i_4 = 0; i_4 < 32; i_4++) {
      for (long i_5 = 0; i_5 < 64; i_5++) {
        y_buf_2[2048*i_3 + 64*i_4 + i_5] = x_buf_1[16384*i_4 + 256*i_5 + i_3];
      }
    }
  }
}
