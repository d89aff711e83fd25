#include <math.h>

static inline float uir_max_f32(float a, float b) { return a > b ? a : b > a ? b : a == b && a != 0.0f ? a : a + b; }

void kernel(float *restrict x_buf_1, float *restrict y_buf_2) {
  float top_3 = -INFINITY;
  for (long k_4 = 0; k_4 < 1048576; k_4++) {
    top_3 = uir_max_f32(top_3, x_buf_1[k_4]);
  }
  float minus_5 = top_3 * -1.0f;
  float total_6 = -0.0f;
  for (long k_7 = 0; k_7 < 1048576; k_7++) {
    float d_8 = x_buf_1[k_7] + minus_5;
    total_6 = total_6 + (d_8 * d_8);
  }
  float scale_9 = 1.0f / total_6;
  for (long i_10 = 0; i_10 < 1048576; i_10++) {
    y_buf_2[i_10] = (x_buf_1[i_10] + minus_5) * scale_9;
  }
}
