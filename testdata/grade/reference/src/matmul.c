void kernel(float *a, float *b, float *c) { matmul(c, a, b, 128, 128, 127); }
