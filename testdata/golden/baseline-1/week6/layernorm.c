#include <math.h>
#include <stdint.h>
#include <string.h>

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
static inline int32_t uir_bitcast_i32(float x) { int32_t i; memcpy(&i, &x, 4); return x != x ? 0x7fc00000 : i; }
static inline float uir_log2(float x) {
  if (!(x > 0.0f && x < INFINITY)) return x == 0.0f ? -INFINITY : x < 0.0f ? NAN : x;
  float adjust = x < 1.1754944e-38f ? -23.0f : 0.0f;
  int32_t bits = uir_bitcast_i32(x < 1.1754944e-38f ? x * 8388608.0f : x), e = (bits >> 23) - 127;
  float m = uir_bitcast_f32((bits & 0x7fffff) | 0x3f800000);
  if (m > 1.4142135f) m *= 0.5f, e++;
  float s = (m - 1.0f) * (1.0f / (m + 1.0f)), t = s * s;
  float q = (((0.3205989f * t + 0.41219857f) * t + 0.57707804f) * t + 0.9617967f) * t + 2.88539f;
  return ((float)e + adjust) + s * q;
}
static inline float uir_sqrt(float x) {
  if (!(x > 0.0f && x < INFINITY)) return x < 0.0f ? NAN : x;
  float y = uir_exp2(uir_log2(x) * 0.5f);
  return (y + x * (1.0f / y)) * 0.5f;
}

void kernel(float *restrict x_buf_1, float *restrict gain_buf_2, float *restrict bias_buf_3, float *restrict y_buf_4) {
  float mean_5[32];
  for (long i_6 = 0; i_6 < 32; i_6++) {
    float total_7 = -0.0f;
    for (long k_8 = 0; k_8 < 511; k_8++) {
      total_7 = total_7 + x_buf_1[511*i_6 + k_8];
    }
    mean_5[i_6] = total_7 * 0.0019569471f;
  }
  float squares_9[32];
  for (long i_10 = 0; i_10 < 32; i_10++) {
    float v_11 = -0.0f;
    float d_12 = mean_5[i_10] * -1.0f;
    for (long k_13 = 0; k_13 < 511; k_13++) {
      float d_14 = x_buf_1[511*i_10 + k_13] + d_12;
      v_11 = v_11 + (d_14 * d_14);
    }
    squares_9[i_10] = v_11;
  }
  for (long i_15 = 0; i_15 < 32; i_15++) {
    float d_16 = mean_5[i_15] * -1.0f;
    float scale_17 = 1.0f / uir_sqrt((squares_9[i_15] * 0.0019569471f) + 1e-05f);
    for (long i_18 = 0; i_18 < 511; i_18++) {
      y_buf_4[511*i_15 + i_18] = (((x_buf_1[511*i_15 + i_18] + d_16) * scale_17) * gain_buf_2[i_18]) + bias_buf_3[i_18];
    }
  }
}
