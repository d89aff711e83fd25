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

void kernel(float *restrict q_buf_1, float *restrict k_buf_2, float *restrict v_buf_3, float *restrict y_buf_4) {
  static float scaled_5[4096];
  for (long i_6 = 0; i_6 < 64; i_6++) {
    for (long i_7 = 0; i_7 < 64; i_7++) {
      float scores_8 = -0.0f;
      for (long k_9 = 0; k_9 < 64; k_9++) {
        scores_8 = scores_8 + (q_buf_1[64*i_6 + k_9] * k_buf_2[64*i_7 + k_9]);
      }
      scaled_5[64*i_6 + i_7] = scores_8 * 0.125f;
    }
  }
  float top_10[64];
  for (long i_11 = 0; i_11 < 64; i_11++) {
    float v_12 = -INFINITY;
    for (long k_13 = 0; k_13 < 64; k_13++) {
      v_12 = uir_max_f32(v_12, scaled_5[64*i_11 + k_13]);
    }
    top_10[i_11] = v_12;
  }
  float total_14[64];
  for (long i_15 = 0; i_15 < 64; i_15++) {
    float v_16 = -0.0f;
    float shifted_17 = top_10[i_15] * -1.0f;
    for (long k_18 = 0; k_18 < 64; k_18++) {
      v_16 = v_16 + uir_exp2((scaled_5[64*i_15 + k_18] + shifted_17) * 1.442695f);
    }
    total_14[i_15] = v_16;
  }
  static float soft_19[4096];
  for (long i_20 = 0; i_20 < 64; i_20++) {
    float shifted_21 = top_10[i_20] * -1.0f;
    float scale_22 = 1.0f / total_14[i_20];
    for (long i_23 = 0; i_23 < 64; i_23++) {
      soft_19[64*i_20 + i_23] = uir_exp2((scaled_5[64*i_20 + i_23] + shifted_21) * 1.442695f) * scale_22;
    }
  }
  for (long i_24 = 0; i_24 < 64; i_24++) {
    for (long i_25 = 0; i_25 < 64; i_25++) {
      float mixed_26 = -0.0f;
      for (long k_27 = 0; k_27 < 64; k_27++) {
        mixed_26 = mixed_26 + (soft_19[64*i_24 + k_27] * v_buf_3[64*k_27 + i_25]);
      }
      y_buf_4[64*i_24 + i_25] = mixed_26;
    }
  }
}
