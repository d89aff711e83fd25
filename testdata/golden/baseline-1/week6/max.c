#include <math.h>

static inline float uir_max_f32(float a, float b) { return a > b ? a : b > a ? b : a == b && a != 0.0f ? a : a + b; }

void kernel(float *restrict x_buf_1, float *restrict y_buf_2) {
  float top_3 = -INFINITY;
  for (long k_4 = 0; k_4 < 65536; k_4++) {
    top_3 = uir_max_f32(top_3, x_buf_1[k_4]);
  }
  y_buf_2[0] = top_3;
}
