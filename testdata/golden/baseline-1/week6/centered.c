#include <math.h>

static inline float uir_max_f32(float a, float b) { return a > b ? a : b > a ? b : a == b && a != 0.0f ? a : a + b; }

void kernel(float *restrict x_buf_1, float *restrict y_buf_2) {
  float top_3[127];
  for (long i_4 = 0; i_4 < 127; i_4++) {
    float top_value_5 = -INFINITY;
    for (long k_6 = 0; k_6 < 512; k_6++) {
      top_value_5 = uir_max_f32(top_value_5, x_buf_1[127*k_6 + i_4]);
    }
    top_3[i_4] = top_value_5;
  }
  float total_7[127];
  for (long i_8 = 0; i_8 < 127; i_8++) {
    float v_9 = -0.0f;
    float d_10 = top_3[i_8] * -1.0f;
    for (long k_11 = 0; k_11 < 512; k_11++) {
      float d_12 = x_buf_1[127*k_11 + i_8] + d_10;
      v_9 = v_9 + (d_12 * d_12);
    }
    total_7[i_8] = v_9;
  }
  for (long i_13 = 0; i_13 < 512; i_13++) {
    for (long i_14 = 0; i_14 < 127; i_14++) {
      y_buf_2[127*i_13 + i_14] = (x_buf_1[127*i_13 + i_14] + (top_3[i_14] * -1.0f)) * (1.0f / total_7[i_14]);
    }
  }
}
