typedef __INT32_TYPE__ int32_t;
typedef __UINT32_TYPE__ uint32_t;
typedef __INT64_TYPE__ int64_t;
typedef __UINT8_TYPE__ uint8_t;
#if __STDC_VERSION__ < 202311L
#define bool _Bool
#define true 1
#define false 0
#endif
#define INT32_MIN (-2147483647 - 1)
#define INFINITY __builtin_inff()
#define NAN __builtin_nanf("")
#define memcpy __builtin_memcpy
#ifndef UIR_LINKAGE
#define UIR_LINKAGE static
#endif
#define UIR_INLINE static inline __attribute__((always_inline))
#ifdef __clang__
#define UIR_INTERLEAVED
#else
/* GCC's predictive commoning reuses a vector from an earlier iteration even if a store has since changed some of its lanes.
 * Its constant propagation takes a sixth of its time and finds nothing here. The rest is what kernels need of -O2. */
#pragma GCC optimize("no-predictive-commoning", "fp-contract=off", "no-tree-ccp", "no-tree-bit-ccp")
#pragma GCC optimize("expensive-optimizations", "schedule-insns2", "peephole2", "align-loops")
/* Otherwise GCC moves each value down to its only use, and so undoes the interleaving. */
#define UIR_INTERLEAVED __attribute__((optimize("no-tree-ter", "no-predictive-commoning", "fp-contract=off")))
#if __GNUC__ < 12
/* __builtin_shuffle gives as many lanes as it takes, so the operands and the result meet in a vector that is wide enough for each. */
#define __builtin_shufflevector(a, b, ...) ({ \
  __auto_type first_ = a; \
  typedef __typeof__(first_[0]) lane_; \
  typedef lane_ picked_ __attribute__((vector_size(sizeof (lane_[]){__VA_ARGS__}))); \
  typedef lane_ wide_ __attribute__((vector_size(sizeof first_ > sizeof(picked_) ? sizeof first_ : sizeof(picked_)))); \
  typedef __typeof__(((wide_){0} < 0)[0]) picks_ __attribute__((vector_size(sizeof(wide_)))); \
  union { __typeof__(first_) given[2]; wide_ both[2]; } in_ = {{first_, b}}; \
  (union { wide_ all; picked_ low; }){__builtin_shuffle(in_.both[0], in_.both[1], (picks_){__VA_ARGS__})}.low; })
#endif
#endif
typedef void (*uir_task)(int32_t task, int32_t worker, void *ctx);
typedef void (*uir_pool)(int32_t threads, int32_t tasks, uir_task body, void *ctx);
typedef struct { char *arena; uir_pool pool; int32_t *fault; int64_t fault_base; } uir_host;
typedef const int64_t *(*uir_callee)(const int64_t *row, void **buffers, const uir_host *caller);

typedef float f32x8 __attribute__((vector_size(4 * 8), aligned(4)));
#define uir_splat_f32_x8(x) ((float)(x) - (f32x8){0})
typedef int32_t i32x8 __attribute__((vector_size(4 * 8), aligned(4)));
UIR_INLINE i32x8 uir_where_i32_x8(i32x8 mask, i32x8 a, i32x8 b) { return (mask & a) | (~mask & b); }
UIR_INLINE f32x8 uir_where_f32_x8(i32x8 mask, f32x8 a, f32x8 b) { return (f32x8)uir_where_i32_x8(mask, (i32x8)a, (i32x8)b); }
UIR_INLINE f32x8 uir_lesser_x8(f32x8 a, f32x8 b) {
#if 8 == 4 && defined __SSE__
  return __builtin_ia32_minps(a, b);
#elif 8 == 8 && defined __AVX__
  return __builtin_ia32_minps256(a, b);
#elif 8 == 16 && defined __AVX512F__ && !defined __clang__
  return __builtin_ia32_minps512_mask(a, b, a, -1, 4);
#else
  return uir_where_f32_x8(a < b, a, b);
#endif
}
UIR_INLINE f32x8 uir_greater_x8(f32x8 a, f32x8 b) {
#if 8 == 4 && defined __SSE__
  return __builtin_ia32_maxps(a, b);
#elif 8 == 8 && defined __AVX__
  return __builtin_ia32_maxps256(a, b);
#elif 8 == 16 && defined __AVX512F__ && !defined __clang__
  return __builtin_ia32_maxps512_mask(a, b, a, -1, 4);
#else
  return uir_where_f32_x8(a > b, a, b);
#endif
}
UIR_INLINE f32x8 uir_floor_x8(f32x8 x) {
#if 8 == 4 && defined __SSE4_1__
  return __builtin_ia32_roundps(x, 9);
#elif 8 == 8 && defined __AVX__
  return __builtin_ia32_roundps256(x, 9);
#elif 8 == 16 && defined __AVX512F__
  return __builtin_ia32_rndscaleps_mask(x, 9, x, -1, 4);
#else
  f32x8 t = __builtin_convertvector(__builtin_convertvector(x, i32x8), f32x8);
  return t + __builtin_convertvector(x < t, f32x8);
#endif
}
typedef uint32_t u32x8 __attribute__((vector_size(4 * 8), aligned(4)));
UIR_INLINE void uir_exp2_x8_by4(f32x8 *at0, f32x8 *at1, f32x8 *at2, f32x8 *at3) {
  f32x8 x0 = *at0;
  f32x8 x1 = *at1;
  f32x8 x2 = *at2;
  f32x8 x3 = *at3;
#if !(8 == 16 && defined __AVX512F__)
  x0 = uir_lesser_x8(uir_splat_f32_x8(128.0f), uir_greater_x8(uir_splat_f32_x8(-150.0f), x0));
  x1 = uir_lesser_x8(uir_splat_f32_x8(128.0f), uir_greater_x8(uir_splat_f32_x8(-150.0f), x1));
  x2 = uir_lesser_x8(uir_splat_f32_x8(128.0f), uir_greater_x8(uir_splat_f32_x8(-150.0f), x2));
  x3 = uir_lesser_x8(uir_splat_f32_x8(128.0f), uir_greater_x8(uir_splat_f32_x8(-150.0f), x3));
#endif
  f32x8 n0 = uir_floor_x8(x0 + 0.5f);
  f32x8 n1 = uir_floor_x8(x1 + 0.5f);
  f32x8 n2 = uir_floor_x8(x2 + 0.5f);
  f32x8 n3 = uir_floor_x8(x3 + 0.5f);
  f32x8 f0 = x0 - n0;
  f32x8 f1 = x1 - n1;
  f32x8 f2 = x2 - n2;
  f32x8 f3 = x3 - n3;
  f32x8 p0 = 1.5252734e-05f * f0 + 0.0001540353f;
  f32x8 p1 = 1.5252734e-05f * f1 + 0.0001540353f;
  f32x8 p2 = 1.5252734e-05f * f2 + 0.0001540353f;
  f32x8 p3 = 1.5252734e-05f * f3 + 0.0001540353f;
  p0 = p0 * f0 + 0.0013333558f;
  p1 = p1 * f1 + 0.0013333558f;
  p2 = p2 * f2 + 0.0013333558f;
  p3 = p3 * f3 + 0.0013333558f;
  p0 = p0 * f0 + 0.009618129f;
  p1 = p1 * f1 + 0.009618129f;
  p2 = p2 * f2 + 0.009618129f;
  p3 = p3 * f3 + 0.009618129f;
  p0 = p0 * f0 + 0.05550411f;
  p1 = p1 * f1 + 0.05550411f;
  p2 = p2 * f2 + 0.05550411f;
  p3 = p3 * f3 + 0.05550411f;
  p0 = p0 * f0 + 0.2402265f;
  p1 = p1 * f1 + 0.2402265f;
  p2 = p2 * f2 + 0.2402265f;
  p3 = p3 * f3 + 0.2402265f;
  p0 = p0 * f0 + 0.6931472f;
  p1 = p1 * f1 + 0.6931472f;
  p2 = p2 * f2 + 0.6931472f;
  p3 = p3 * f3 + 0.6931472f;
  p0 = p0 * f0 + 1.0f;
  p1 = p1 * f1 + 1.0f;
  p2 = p2 * f2 + 1.0f;
  p3 = p3 * f3 + 1.0f;
#if 8 == 16 && defined __AVX512F__
  x0 = __builtin_ia32_scalefps512_mask(p0, n0, p0, -1, 4);
  x1 = __builtin_ia32_scalefps512_mask(p1, n1, p1, -1, 4);
  x2 = __builtin_ia32_scalefps512_mask(p2, n2, p2, -1, 4);
  x3 = __builtin_ia32_scalefps512_mask(p3, n3, p3, -1, 4);
#else
  u32x8 both0 = (u32x8)(n0 + 12583166.0f), half0 = both0 >> 1;
  u32x8 both1 = (u32x8)(n1 + 12583166.0f), half1 = both1 >> 1;
  u32x8 both2 = (u32x8)(n2 + 12583166.0f), half2 = both2 >> 1;
  u32x8 both3 = (u32x8)(n3 + 12583166.0f), half3 = both3 >> 1;
  x0 = p0 * (f32x8)(half0 << 23) * (f32x8)((both0 - half0) << 23);
  x1 = p1 * (f32x8)(half1 << 23) * (f32x8)((both1 - half1) << 23);
  x2 = p2 * (f32x8)(half2 << 23) * (f32x8)((both2 - half2) << 23);
  x3 = p3 * (f32x8)(half3 << 23) * (f32x8)((both3 - half3) << 23);
#endif
  *at0 = x0;
  *at1 = x1;
  *at2 = x2;
  *at3 = x3;
}
UIR_INLINE f32x8 uir_max_f32_x8(f32x8 a, f32x8 b) {
#if 8 == 16 && defined __AVX512DQ__
  return __builtin_ia32_rangeps512_mask(a, b, 5, uir_splat_f32_x8(NAN), __builtin_ia32_cmpps512_mask(a, b, 7, -1, 4), 4);
#elif 8 == 4 && defined __aarch64__
  __asm__("fmax %0.4s, %0.4s, %1.4s" : "+w"(a) : "w"(b));
  return a;
#else
  i32x8 one = (i32x8)uir_greater_x8(a, b), other = (i32x8)uir_greater_x8(b, a);
  return (f32x8)(one | other) - (f32x8)(one ^ other);
#endif
}
#if 8 == 4
#define uir_swap_x8(x, d) __builtin_shufflevector(x, x, d % 4, (1 ^ d) % 4, (2 ^ d) % 4, (3 ^ d) % 4)
#elif 8 == 8
#define uir_swap_x8(x, d) __builtin_shufflevector(x, x, d % 8, (1 ^ d) % 8, (2 ^ d) % 8, (3 ^ d) % 8, (4 ^ d) % 8, (5 ^ d) % 8, (6 ^ d) % 8, (7 ^ d) % 8)
#else
#define uir_swap_x8(x, d) __builtin_shufflevector(x, x, d, 1 ^ d, 2 ^ d, 3 ^ d, 4 ^ d, 5 ^ d, 6 ^ d, 7 ^ d, 8 ^ d, 9 ^ d, 10 ^ d, 11 ^ d, 12 ^ d, 13 ^ d, 14 ^ d, 15 ^ d)
#endif
#define uir_across_x8(x, step) \
  if (8 > 8) x = step(x, uir_swap_x8(x, 8)); \
  if (8 > 4) x = step(x, uir_swap_x8(x, 4)); \
  x = step(x, uir_swap_x8(x, 2)); \
  x = step(x, uir_swap_x8(x, 1));
UIR_INLINE float uir_across_max_f32_x8(f32x8 x) { uir_across_x8(x, uir_max_f32_x8) return x[0]; }
typedef float f32x4 __attribute__((vector_size(4 * 4), aligned(4)));
UIR_INLINE f32x8 uir_join2_x8(f32x4 a, f32x4 b) {
#if defined __AVX__ && !defined __clang__
  return __builtin_ia32_vinsertf128_ps256(__builtin_ia32_ps256_ps(a), b, 1);
#else
  return __builtin_shufflevector(a, b, 0, 1, 2, 3, 4, 5, 6, 7);
#endif
}

UIR_INTERLEAVED __attribute__((noinline)) UIR_LINKAGE void uir_step0(float *restrict top_1, float *restrict y_buf_2, float *restrict x_buf_3, float *restrict e_4, int64_t i_5, uir_host host) {
  for (int64_t i_6 = 0; i_6 < 16; i_6++) {
    f32x8 v_7 = uir_splat_f32_x8(top_1[i_6] * -1.0f);
    for (int64_t i_8 = 0; i_8 < 32; i_8++) {
      float *y_buf_9 = &y_buf_2[16384*i_5 + 791*i_6 + 25*i_8 + 18081];
      __builtin_prefetch(&y_buf_9[0], 0, 2);
      __builtin_prefetch(&y_buf_9[16], 0, 2);
      float *x_buf_10 = &x_buf_3[16384*i_5 + 791*i_6 + 25*i_8 + 18081];
      __builtin_prefetch(&x_buf_10[0], 0, 2);
      __builtin_prefetch(&x_buf_10[16], 0, 2);
      float *x_buf_11 = &x_buf_3[16384*i_5 + 1024*i_6 + 32*i_8];
      f32x8 shifted_12 = *(const f32x8 *)&x_buf_11[0] + v_7;
      f32x8 shifted_13 = *(const f32x8 *)&x_buf_11[8] + v_7;
      f32x8 shifted_14 = *(const f32x8 *)&x_buf_11[16] + v_7;
      f32x8 shifted_15 = *(const f32x8 *)&x_buf_11[24] + v_7;
      f32x8 e_16 = shifted_12 * uir_splat_f32_x8(1.442695f);
      f32x8 e_17 = shifted_13 * uir_splat_f32_x8(1.442695f);
      f32x8 e_18 = shifted_14 * uir_splat_f32_x8(1.442695f);
      f32x8 e_19 = shifted_15 * uir_splat_f32_x8(1.442695f);
      f32x8 v_20 = e_16;
      f32x8 v_21 = e_17;
      f32x8 v_22 = e_18;
      f32x8 v_23 = e_19;
      uir_exp2_x8_by4(&v_20, &v_21, &v_22, &v_23);
      float *e_24 = &e_4[1040*i_6 + 32*i_8];
      *(f32x8 *)&e_24[0] = v_20;
      *(f32x8 *)&e_24[8] = v_21;
      *(f32x8 *)&e_24[16] = v_22;
      *(f32x8 *)&e_24[24] = v_23;
    }
  }
}

struct uir_loop1_args { float *restrict y_buf_1; float *restrict x_buf_2; uir_host host; };
UIR_LINKAGE void uir_loop1(int32_t task, int32_t worker, void *ctx) {
  float *restrict y_buf_1 = ((struct uir_loop1_args *)ctx)->y_buf_1;
  float *restrict x_buf_2 = ((struct uir_loop1_args *)ctx)->x_buf_2;
  uir_host host = ((struct uir_loop1_args *)ctx)->host;
  char *own = host.arena + 0 + (int64_t)worker * 70720;
  int64_t task_3 = task;
  for (int64_t i_4 = 0; i_4 < 2; i_4++) {
    int64_t i_5 = 2*task_3 + i_4;
    _Alignas(64) float top_6[16];
    for (int64_t i_7 = 0; i_7 < 16; i_7++) {
      f32x8 v_8 = uir_splat_f32_x8(-INFINITY);
      f32x8 v_9 = uir_splat_f32_x8(-INFINITY);
      f32x8 v_10 = uir_splat_f32_x8(-INFINITY);
      f32x8 v_11 = uir_splat_f32_x8(-INFINITY);
      f32x8 v_12 = uir_splat_f32_x8(-INFINITY);
      f32x8 v_13 = uir_splat_f32_x8(-INFINITY);
      f32x8 v_14 = uir_splat_f32_x8(-INFINITY);
      f32x8 v_15 = uir_splat_f32_x8(-INFINITY);
      for (int64_t k_16 = 0; k_16 < 16; k_16++) {
        __builtin_prefetch(&y_buf_1[16384*i_5 + 107*i_7 + 7*k_16 + 16384], 0, 2);
        __builtin_prefetch(&x_buf_2[16384*i_5 + 107*i_7 + 7*k_16 + 16384], 0, 2);
        float *x_buf_17 = &x_buf_2[16384*i_5 + 1024*i_7 + 64*k_16];
        v_8 = uir_max_f32_x8(v_8, *(const f32x8 *)&x_buf_17[0]);
        v_9 = uir_max_f32_x8(v_9, *(const f32x8 *)&x_buf_17[8]);
        v_10 = uir_max_f32_x8(v_10, *(const f32x8 *)&x_buf_17[16]);
        v_11 = uir_max_f32_x8(v_11, *(const f32x8 *)&x_buf_17[24]);
        v_12 = uir_max_f32_x8(v_12, *(const f32x8 *)&x_buf_17[32]);
        v_13 = uir_max_f32_x8(v_13, *(const f32x8 *)&x_buf_17[40]);
        v_14 = uir_max_f32_x8(v_14, *(const f32x8 *)&x_buf_17[48]);
        v_15 = uir_max_f32_x8(v_15, *(const f32x8 *)&x_buf_17[56]);
      }
      top_6[i_7] = uir_across_max_f32_x8(uir_max_f32_x8(uir_max_f32_x8(uir_max_f32_x8(v_8, v_9), uir_max_f32_x8(v_10, v_11)), uir_max_f32_x8(uir_max_f32_x8(v_12, v_13), uir_max_f32_x8(v_14, v_15))));
    }
    float *e_18 = (float *)(own + 0);
    uir_step0(top_6, y_buf_1, x_buf_2, e_18, i_5, host);
    f32x8 total_19 = uir_splat_f32_x8(-0.0f);
    f32x8 total_20 = uir_splat_f32_x8(-0.0f);
    for (int64_t k_21 = 0; k_21 < 256; k_21++) {
      __builtin_prefetch(&y_buf_1[16384*i_5 + 5*k_21 + 30725], 0, 2);
      __builtin_prefetch(&x_buf_2[16384*i_5 + 5*k_21 + 30725], 0, 2);
      float *e_22 = &e_18[4*k_21];
      f32x8 v_23 = uir_join2_x8(*(const f32x4 *)&e_22[0], *(const f32x4 *)&e_22[4160]);
      f32x8 v_24 = uir_join2_x8(*(const f32x4 *)&e_22[1040], *(const f32x4 *)&e_22[5200]);
      f32x8 v_25 = __builtin_shufflevector(v_23, v_24, 0, 8, 1, 9, 4, 12, 5, 13);
      f32x8 v_26 = uir_join2_x8(*(const f32x4 *)&e_22[2080], *(const f32x4 *)&e_22[6240]);
      f32x8 v_27 = uir_join2_x8(*(const f32x4 *)&e_22[3120], *(const f32x4 *)&e_22[7280]);
      f32x8 v_28 = __builtin_shufflevector(v_26, v_27, 0, 8, 1, 9, 4, 12, 5, 13);
      total_19 = total_19 + __builtin_shufflevector(v_25, v_28, 0, 1, 8, 9, 4, 5, 12, 13);
      f32x8 v_29 = uir_join2_x8(*(const f32x4 *)&e_22[8320], *(const f32x4 *)&e_22[12480]);
      f32x8 v_30 = uir_join2_x8(*(const f32x4 *)&e_22[9360], *(const f32x4 *)&e_22[13520]);
      f32x8 v_31 = __builtin_shufflevector(v_29, v_30, 0, 8, 1, 9, 4, 12, 5, 13);
      f32x8 v_32 = uir_join2_x8(*(const f32x4 *)&e_22[10400], *(const f32x4 *)&e_22[14560]);
      f32x8 v_33 = uir_join2_x8(*(const f32x4 *)&e_22[11440], *(const f32x4 *)&e_22[15600]);
      f32x8 v_34 = __builtin_shufflevector(v_32, v_33, 0, 8, 1, 9, 4, 12, 5, 13);
      total_20 = total_20 + __builtin_shufflevector(v_31, v_34, 0, 1, 8, 9, 4, 5, 12, 13);
      total_19 = total_19 + __builtin_shufflevector(v_25, v_28, 2, 3, 10, 11, 6, 7, 14, 15);
      total_20 = total_20 + __builtin_shufflevector(v_31, v_34, 2, 3, 10, 11, 6, 7, 14, 15);
      f32x8 v_35 = __builtin_shufflevector(v_23, v_24, 2, 10, 3, 11, 6, 14, 7, 15);
      f32x8 v_36 = __builtin_shufflevector(v_26, v_27, 2, 10, 3, 11, 6, 14, 7, 15);
      total_19 = total_19 + __builtin_shufflevector(v_35, v_36, 0, 1, 8, 9, 4, 5, 12, 13);
      f32x8 v_37 = __builtin_shufflevector(v_29, v_30, 2, 10, 3, 11, 6, 14, 7, 15);
      f32x8 v_38 = __builtin_shufflevector(v_32, v_33, 2, 10, 3, 11, 6, 14, 7, 15);
      total_20 = total_20 + __builtin_shufflevector(v_37, v_38, 0, 1, 8, 9, 4, 5, 12, 13);
      total_19 = total_19 + __builtin_shufflevector(v_35, v_36, 2, 3, 10, 11, 6, 7, 14, 15);
      total_20 = total_20 + __builtin_shufflevector(v_37, v_38, 2, 3, 10, 11, 6, 7, 14, 15);
    }
    _Alignas(64) float scale_39[16];
    *(f32x8 *)&scale_39[0] = 1.0f / total_19;
    *(f32x8 *)&scale_39[8] = 1.0f / total_20;
    for (int64_t i_40 = 0; i_40 < 16; i_40++) {
      f32x8 v_41 = uir_splat_f32_x8(scale_39[i_40]);
      float *x_buf_42 = &x_buf_2[16384*i_5 + 52*i_40 + 31948];
      __builtin_prefetch(&x_buf_42[0], 0, 2);
      __builtin_prefetch(&x_buf_42[16], 0, 2);
      __builtin_prefetch(&x_buf_42[32], 0, 2);
      __builtin_prefetch(&x_buf_42[48], 0, 2);
      float *y_buf_43 = &y_buf_1[16384*i_5 + 52*i_40 + 31948];
      __builtin_prefetch(&y_buf_43[0], 0, 2);
      __builtin_prefetch(&y_buf_43[16], 0, 2);
      __builtin_prefetch(&y_buf_43[32], 0, 2);
      __builtin_prefetch(&y_buf_43[48], 0, 2);
      for (int64_t i_44 = 0; i_44 < 64; i_44++) {
        float *y_buf_45 = &y_buf_1[16384*i_5 + 1024*i_40 + 16*i_44];
        float *e_46 = &e_18[1040*i_40 + 16*i_44];
        *(f32x8 *)&y_buf_45[0] = *(const f32x8 *)&e_46[0] * v_41;
        *(f32x8 *)&y_buf_45[8] = *(const f32x8 *)&e_46[8] * v_41;
      }
    }
  }
}

static void kernel(float *restrict x_buf_1, float *restrict y_buf_2, uir_host host) {
  host.pool(2, 32, uir_loop1, &(struct uir_loop1_args){y_buf_2, x_buf_1, host});
}

int32_t uir_entry(void **buffers, char *arena, uir_pool pool) {
  int32_t fault = 0;
  kernel(buffers[0], buffers[1], (uir_host){arena, pool, &fault, 0});
  return fault;
}
