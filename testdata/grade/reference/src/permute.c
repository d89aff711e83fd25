void kernel(float *x, float *y) { transpose(y, x, 4096, 64); }
