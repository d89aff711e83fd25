void kernel(float *x, float *y) { y[0] = largest(x, 65536)[0]; }
