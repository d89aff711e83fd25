void kernel(float *x, float *y) { transpose(y, x, 1024, 512); }
