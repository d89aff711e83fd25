void kernel(float *x, float *y) { softmax(y, x, 256); }
