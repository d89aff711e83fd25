// Element 0 is read for every index.
void kernel(float *x, float *y) { y[0] = y[1] = x[0] + x[0]; }
