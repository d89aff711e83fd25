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
typedef float f32x4 __attribute__((vector_size(4 * 4), aligned(4)));
UIR_INLINE f32x8 uir_join2_x8(f32x4 a, f32x4 b) {
#if defined __AVX__ && !defined __clang__
  return __builtin_ia32_vinsertf128_ps256(__builtin_ia32_ps256_ps(a), b, 1);
#else
  return __builtin_shufflevector(a, b, 0, 1, 2, 3, 4, 5, 6, 7);
#endif
}
UIR_INLINE void uir_stream_x8(void *p, f32x8 x) {
#if defined __clang__ && defined __SSE__
  typedef float whole __attribute__((vector_size(4 * 8)));
  __builtin_nontemporal_store((whole)x, (whole *)p);
#elif 8 == 16 && defined __AVX512F__
  __builtin_ia32_movntps512(p, x);
#elif 8 == 8 && defined __AVX__
  __builtin_ia32_movntps256(p, x);
#else
  *(f32x8 *)p = x;
#endif
}
UIR_INLINE void uir_fence(void) {
#ifdef __SSE__
  __builtin_ia32_sfence();
#endif
}

struct uir_loop0_args { float *restrict x_buf_1; float *restrict y_buf_2; uir_host host; };
UIR_LINKAGE void uir_loop0(int32_t task, int32_t worker, void *ctx) {
  float *restrict x_buf_1 = ((struct uir_loop0_args *)ctx)->x_buf_1;
  float *restrict y_buf_2 = ((struct uir_loop0_args *)ctx)->y_buf_2;
  uir_host host = ((struct uir_loop0_args *)ctx)->host;
  int64_t task_3 = task;
  for (int64_t i_4 = 0; i_4 < 4; i_4++) {
    int64_t i_5 = 4*task_3 + i_4;
    for (int64_t i_6 = 0; i_6 < 512; i_6++) {
      float *x_buf_7 = &x_buf_1[32768*i_5 + 4*i_6];
      f32x8 v_8 = uir_join2_x8(*(const f32x4 *)&x_buf_7[0], *(const f32x4 *)&x_buf_7[8192]);
      f32x8 v_9 = uir_join2_x8(*(const f32x4 *)&x_buf_7[2048], *(const f32x4 *)&x_buf_7[10240]);
      f32x8 v_10 = __builtin_shufflevector(v_8, v_9, 0, 8, 1, 9, 4, 12, 5, 13);
      f32x8 v_11 = uir_join2_x8(*(const f32x4 *)&x_buf_7[4096], *(const f32x4 *)&x_buf_7[12288]);
      f32x8 v_12 = uir_join2_x8(*(const f32x4 *)&x_buf_7[6144], *(const f32x4 *)&x_buf_7[14336]);
      f32x8 v_13 = __builtin_shufflevector(v_11, v_12, 0, 8, 1, 9, 4, 12, 5, 13);
      float *y_buf_14 = &y_buf_2[8192*i_6 + 16*i_5];
      uir_stream_x8(&y_buf_14[0], (f32x8)(__builtin_shufflevector(v_10, v_13, 0, 1, 8, 9, 4, 5, 12, 13)));
      f32x8 v_15 = uir_join2_x8(*(const f32x4 *)&x_buf_7[16384], *(const f32x4 *)&x_buf_7[24576]);
      f32x8 v_16 = uir_join2_x8(*(const f32x4 *)&x_buf_7[18432], *(const f32x4 *)&x_buf_7[26624]);
      f32x8 v_17 = __builtin_shufflevector(v_15, v_16, 0, 8, 1, 9, 4, 12, 5, 13);
      f32x8 v_18 = uir_join2_x8(*(const f32x4 *)&x_buf_7[20480], *(const f32x4 *)&x_buf_7[28672]);
      f32x8 v_19 = uir_join2_x8(*(const f32x4 *)&x_buf_7[22528], *(const f32x4 *)&x_buf_7[30720]);
      f32x8 v_20 = __builtin_shufflevector(v_18, v_19, 0, 8, 1, 9, 4, 12, 5, 13);
      uir_stream_x8(&y_buf_14[8], (f32x8)(__builtin_shufflevector(v_17, v_20, 0, 1, 8, 9, 4, 5, 12, 13)));
      uir_stream_x8(&y_buf_14[2048], (f32x8)(__builtin_shufflevector(v_10, v_13, 2, 3, 10, 11, 6, 7, 14, 15)));
      uir_stream_x8(&y_buf_14[2056], (f32x8)(__builtin_shufflevector(v_17, v_20, 2, 3, 10, 11, 6, 7, 14, 15)));
      f32x8 v_21 = __builtin_shufflevector(v_8, v_9, 2, 10, 3, 11, 6, 14, 7, 15);
      f32x8 v_22 = __builtin_shufflevector(v_11, v_12, 2, 10, 3, 11, 6, 14, 7, 15);
      uir_stream_x8(&y_buf_14[4096], (f32x8)(__builtin_shufflevector(v_21, v_22, 0, 1, 8, 9, 4, 5, 12, 13)));
      f32x8 v_23 = __builtin_shufflevector(v_15, v_16, 2, 10, 3, 11, 6, 14, 7, 15);
      f32x8 v_24 = __builtin_shufflevector(v_18, v_19, 2, 10, 3, 11, 6, 14, 7, 15);
      uir_stream_x8(&y_buf_14[4104], (f32x8)(__builtin_shufflevector(v_23, v_24, 0, 1, 8, 9, 4, 5, 12, 13)));
      uir_stream_x8(&y_buf_14[6144], (f32x8)(__builtin_shufflevector(v_21, v_22, 2, 3, 10, 11, 6, 7, 14, 15)));
      uir_stream_x8(&y_buf_14[6152], (f32x8)(__builtin_shufflevector(v_23, v_24, 2, 3, 10, 11, 6, 7, 14, 15)));
    }
  }
  uir_fence();
}

static void kernel(float *restrict x_buf_1, float *restrict y_buf_2, uir_host host) {
  uir_fence();
  host.pool(2, 32, uir_loop0, &(struct uir_loop0_args){x_buf_1, y_buf_2, host});
  uir_fence();
}

int32_t uir_entry(void **buffers, char *arena, uir_pool pool) {
  int32_t fault = 0;
  kernel(buffers[0], buffers[1], (uir_host){arena, pool, &fault, 0});
  return fault;
}
