void kernel(float *x, float *y) { transpose(y, x, 2048, 256); }
