void kernel(float *restrict x_buf_1, float *restrict y_buf_2) {
  for (long i_3 = 0; i_3 < 512; i_3++) {
    for (long i_4 = 0; i_4 < 1024; i_4++) {
      y_buf_2[1024*i_3 + i_4] = x_buf_1[512*i_4 + i_3];
    }
  }
}
