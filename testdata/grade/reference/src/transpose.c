void kernel(float *x, float *y) { transpose(y, x, 512, 512); }
