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

struct uir_loop0_args { float *restrict b_buf_1; float *restrict a_buf_2; float *restrict c_buf_3; uir_host host; };
UIR_LINKAGE void uir_loop0(int32_t task, int32_t worker, void *ctx) {
  float *restrict b_buf_1 = ((struct uir_loop0_args *)ctx)->b_buf_1;
  float *restrict a_buf_2 = ((struct uir_loop0_args *)ctx)->a_buf_2;
  float *restrict c_buf_3 = ((struct uir_loop0_args *)ctx)->c_buf_3;
  uir_host host = ((struct uir_loop0_args *)ctx)->host;
  char *own = host.arena + 0 + (int64_t)worker * 20544;
  int64_t task_4 = task;
  int64_t i_5 = task_4;
  float *b_buf_staged_6 = (float *)(own + 0);
  for (int64_t k_7 = 0; k_7 < 256; k_7++) {
    float *b_buf_staged_8 = &b_buf_staged_6[16*k_7];
    float *b_buf_9 = &b_buf_1[256*k_7 + 16*i_5];
    *(f32x8 *)&b_buf_staged_8[0] = *(const f32x8 *)&b_buf_9[0];
    *(f32x8 *)&b_buf_staged_8[8] = *(const f32x8 *)&b_buf_9[8];
  }
  for (int64_t i_10 = 0; i_10 < 43; i_10++) {
    int64_t at_11 = 6*i_10 > 250 ? 250 : 6*i_10;
    f32x8 product_12 = uir_splat_f32_x8(-0.0f);
    f32x8 product_13 = uir_splat_f32_x8(-0.0f);
    f32x8 product_14 = uir_splat_f32_x8(-0.0f);
    f32x8 product_15 = uir_splat_f32_x8(-0.0f);
    f32x8 product_16 = uir_splat_f32_x8(-0.0f);
    f32x8 product_17 = uir_splat_f32_x8(-0.0f);
    f32x8 product_18 = uir_splat_f32_x8(-0.0f);
    f32x8 product_19 = uir_splat_f32_x8(-0.0f);
    f32x8 product_20 = uir_splat_f32_x8(-0.0f);
    f32x8 product_21 = uir_splat_f32_x8(-0.0f);
    f32x8 product_22 = uir_splat_f32_x8(-0.0f);
    f32x8 product_23 = uir_splat_f32_x8(-0.0f);
    for (int64_t k_24 = 0; k_24 < 128; k_24++) {
      float *a_buf_25 = &a_buf_2[256*at_11 + 2*k_24];
      f32x8 v_26 = uir_splat_f32_x8(a_buf_25[0]);
      float *b_buf_staged_27 = &b_buf_staged_6[32*k_24];
      f32x8 b_buf_staged_28 = *(const f32x8 *)&b_buf_staged_27[0];
      product_12 = product_12 + (v_26 * b_buf_staged_28);
      f32x8 b_buf_staged_29 = *(const f32x8 *)&b_buf_staged_27[8];
      product_13 = product_13 + (v_26 * b_buf_staged_29);
      f32x8 v_30 = uir_splat_f32_x8(a_buf_25[256]);
      product_14 = product_14 + (v_30 * b_buf_staged_28);
      product_15 = product_15 + (v_30 * b_buf_staged_29);
      f32x8 v_31 = uir_splat_f32_x8(a_buf_25[512]);
      product_16 = product_16 + (v_31 * b_buf_staged_28);
      product_17 = product_17 + (v_31 * b_buf_staged_29);
      f32x8 v_32 = uir_splat_f32_x8(a_buf_25[768]);
      product_18 = product_18 + (v_32 * b_buf_staged_28);
      product_19 = product_19 + (v_32 * b_buf_staged_29);
      f32x8 v_33 = uir_splat_f32_x8(a_buf_25[1024]);
      product_20 = product_20 + (v_33 * b_buf_staged_28);
      product_21 = product_21 + (v_33 * b_buf_staged_29);
      f32x8 v_34 = uir_splat_f32_x8(a_buf_25[1280]);
      product_22 = product_22 + (v_34 * b_buf_staged_28);
      product_23 = product_23 + (v_34 * b_buf_staged_29);
      f32x8 v_35 = uir_splat_f32_x8(a_buf_25[1]);
      f32x8 b_buf_staged_36 = *(const f32x8 *)&b_buf_staged_27[16];
      product_12 = product_12 + (v_35 * b_buf_staged_36);
      f32x8 b_buf_staged_37 = *(const f32x8 *)&b_buf_staged_27[24];
      product_13 = product_13 + (v_35 * b_buf_staged_37);
      f32x8 v_38 = uir_splat_f32_x8(a_buf_25[257]);
      product_14 = product_14 + (v_38 * b_buf_staged_36);
      product_15 = product_15 + (v_38 * b_buf_staged_37);
      f32x8 v_39 = uir_splat_f32_x8(a_buf_25[513]);
      product_16 = product_16 + (v_39 * b_buf_staged_36);
      product_17 = product_17 + (v_39 * b_buf_staged_37);
      f32x8 v_40 = uir_splat_f32_x8(a_buf_25[769]);
      product_18 = product_18 + (v_40 * b_buf_staged_36);
      product_19 = product_19 + (v_40 * b_buf_staged_37);
      f32x8 v_41 = uir_splat_f32_x8(a_buf_25[1025]);
      product_20 = product_20 + (v_41 * b_buf_staged_36);
      product_21 = product_21 + (v_41 * b_buf_staged_37);
      f32x8 v_42 = uir_splat_f32_x8(a_buf_25[1281]);
      product_22 = product_22 + (v_42 * b_buf_staged_36);
      product_23 = product_23 + (v_42 * b_buf_staged_37);
    }
    float *c_buf_43 = &c_buf_3[256*at_11 + 16*i_5];
    *(f32x8 *)&c_buf_43[0] = product_12;
    *(f32x8 *)&c_buf_43[8] = product_13;
    *(f32x8 *)&c_buf_43[256] = product_14;
    *(f32x8 *)&c_buf_43[264] = product_15;
    *(f32x8 *)&c_buf_43[512] = product_16;
    *(f32x8 *)&c_buf_43[520] = product_17;
    *(f32x8 *)&c_buf_43[768] = product_18;
    *(f32x8 *)&c_buf_43[776] = product_19;
    *(f32x8 *)&c_buf_43[1024] = product_20;
    *(f32x8 *)&c_buf_43[1032] = product_21;
    *(f32x8 *)&c_buf_43[1280] = product_22;
    *(f32x8 *)&c_buf_43[1288] = product_23;
  }
}

static void kernel(float *restrict a_buf_1, float *restrict b_buf_2, float *restrict c_buf_3, uir_host host) {
  host.pool(2, 16, uir_loop0, &(struct uir_loop0_args){b_buf_2, a_buf_1, c_buf_3, host});
}

int32_t uir_entry(void **buffers, char *arena, uir_pool pool) {
  int32_t fault = 0;
  kernel(buffers[0], buffers[1], buffers[2], (uir_host){arena, pool, &fault, 0});
  return fault;
}
