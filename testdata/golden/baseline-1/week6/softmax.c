#include <math.h>
#include <stdint.h>
#include <string.h>

static inline float uir_max_f32(float a, float b) { return a > b ? a : b > a ? b : a == b && a != 0.0f ? a : a + b; }
static inline float uir_floor(float x) {
  if (!(x > -8388608.0f && x < 8388608.0f)) return x;
  float t = (float)(int32_t)x;
  return x < t ? t - 1.0f : t;
}
static inline float uir_bitcast_f32(int32_t i) { float x; memcpy(&x, &i, 4); return x; }
static inline float uir_exp2(float x) {
  if (x != x) return x;
  x = x < -150.0f ? -150.0f : x > 128.0f ? 128.0f : x;
  float n = uir_floor(x + 0.5f), f = x - n;
  float p = ((1.5252734e-05f * f + 0.0001540353f) * f + 0.0013333558f) * f + 0.009618129f;
  p = (((p * f + 0.05550411f) * f + 0.2402265f) * f + 0.6931472f) * f + 1.0f;
  int32_t h = (int32_t)n / 2, k = (int32_t)n - h;
  return p * uir_bitcast_f32((h + 127) << 23) * uir_bitcast_f32((k + 127) << 23);
}

void kernel(float *restrict x_buf_1, float *restrict y_buf_2) {
  float top_3[256];
  for (long i_4 = 0; i_4 < 256; i_4++) {
    float v_5 = -INFINITY;
    for (long k_6 = 0; k_6 < 64; k_6++) {
      v_5 = uir_max_f32(v_5, x_buf_1[64*i_4 + k_6]);
    }
    top_3[i_4] = v_5;
  }
  float total_7[256];
  for (long i_8 = 0; i_8 < 256; i_8++) {
    float v_9 = -0.0f;
    float shifted_10 = top_3[i_8] * -1.0f;
    for (long k_11 = 0; k_11 < 64; k_11++) {
      v_9 = v_9 + uir_exp2((x_buf_1[64*i_8 + k_11] + shifted_10) * 1.442695f);
    }
    total_7[i_8] = v_9;
  }
  for (long i_12 = 0; i_12 < 256; i_12++) {
    float shifted_13 = top_3[i_12] * -1.0f;
    float scale_14 = 1.0f / total_7[i_12];
    for (long i_15 = 0; i_15 < 64; i_15++) {
      y_buf_2[64*i_12 + i_15] = uir_exp2((x_buf_1[64*i_12 + i_15] + shifted_13) * 1.442695f) * scale_14;
    }
  }
}
