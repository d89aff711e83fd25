package helpers

// vector helpers need the prelude.
var vector = []helper{
	{"f32x$", nil, `
typedef float f32x$ __attribute__((vector_size(4 * $), aligned(4)));`},

	{"i32x$", nil, `
typedef int32_t i32x$ __attribute__((vector_size(4 * $), aligned(4)));`},

	{"u32x$", nil, `
typedef uint32_t u32x$ __attribute__((vector_size(4 * $), aligned(4)));`},

	{"u8x$", nil, `
typedef uint8_t u8x$ __attribute__((vector_size($), aligned(1)));`},

	// Subtracting +0.0 changes no value, not even -0.0, so compilers drop it. A macro costs them less than inlining.
	{"uir_splat_f32_x$", needs{"f32x$"}, `
#define uir_splat_f32_x$(x) ((float)(x) - (f32x$){0})`},

	// A vector times an element of an array. Left to itself, a compiler would share one broadcast among several products.
	{"uir_scale_x16", needs{"f32x16", "uir_splat_f32_x16"}, `
#ifdef UIR_SLOW_BROADCAST
#define uir_scale_x16(x, element) ({ f32x16 product; __asm__("vmulps %2%{1to16%}, %1, %0" : "=v"(product) : "v"(x), "m"(element)); product; })
#else
#define uir_scale_x16(x, element) ((x) * uir_splat_f32_x16(element))
#endif`},

	{"uir_splat_i32_x$", needs{"i32x$"}, `
#define uir_splat_i32_x$(x) ((int32_t)(x) - (i32x$){0})`},

	// GCC converts a vector of bytes one lane at a time.
	{"uir_load_bool_x$", needs{"i32x$", "u8x$"}, `
UIR_INLINE i32x$ uir_load_bool_x$(const uint8_t *p) {
  typedef char bytes __attribute__((vector_size(16), aligned(1)));
  typedef int64_t halves __attribute__((vector_size(16)));
#if $ == 16 && defined __AVX512F__ && !defined __clang__
  return __builtin_ia32_pmovzxbd512_mask(*(const bytes *)p, (i32x$){0}, -1) != 0;
#elif $ == 8 && defined __AVX2__ && !defined __clang__
  return __builtin_ia32_pmovzxbd256((bytes)(halves){(int64_t)*(const u8x$ *)p}) != 0;
#elif $ == 4 && defined __SSE4_1__ && !defined __clang__
  return __builtin_ia32_pmovzxbd128((bytes)(i32x$){(int32_t)*(const u8x$ *)p}) != 0;
#else
  return __builtin_convertvector(*(const u8x$ *)p, i32x$) != 0;
#endif
}`},

	// Every byte of a lane of a mask is the same, so any one will do.
	{"uir_store_bool_x$", needs{"i32x$", "u8x$"}, `
UIR_INLINE void uir_store_bool_x$(uint8_t *p, i32x$ mask) {
  typedef uint8_t bytes __attribute__((vector_size(4 * $)));
#if $ == 4
  *(u8x$ *)p = __builtin_shufflevector((bytes)mask & 1, (bytes)mask, 0, 4, 8, 12);
#elif $ == 8
  *(u8x$ *)p = __builtin_shufflevector((bytes)mask & 1, (bytes)mask, 0, 4, 8, 12, 16, 20, 24, 28);
#else
  *(u8x$ *)p = __builtin_convertvector(mask & 1, u8x$);
#endif
}`},

	{"uir_stream_x$", needs{"f32x$"}, `
UIR_INLINE void uir_stream_x$(void *p, f32x$ x) {
#if defined __clang__ && defined __SSE__
  typedef float whole __attribute__((vector_size(4 * $)));
  __builtin_nontemporal_store((whole)x, (whole *)p);
#elif $ == 16 && defined __AVX512F__
  __builtin_ia32_movntps512(p, x);
#elif $ == 8 && defined __AVX__
  __builtin_ia32_movntps256(p, x);
#else
  *(f32x$ *)p = x;
#endif
}`},

	// A line that is partly streamed would go to memory twice, so the ends take ordinary stores. n is at least 16.
	{"uir_stream_copy_x$", needs{"uir_copy_few", "uir_stream_x$", "f32x$"}, `
static void uir_stream_copy_x$(void *to, const void *from, int64_t n) {
  int32_t *t = to;
  const int32_t *f = from;
  int64_t head = -(int64_t)t / 4 & 15, end = n - ((n - head) & 15);
  uir_copy_few(t, f, head);
  for (int64_t i = head; i < end; i += $) uir_stream_x$(t + i, *(const f32x$ *)(f + i));
  uir_copy_few(t + end, f + end, n - end);
}`},

	{"uir_where_i32_x$", needs{"i32x$"}, `
UIR_INLINE i32x$ uir_where_i32_x$(i32x$ mask, i32x$ a, i32x$ b) { return (mask & a) | (~mask & b); }`},

	{"uir_where_f32_x$", needs{"f32x$", "i32x$", "uir_where_i32_x$"}, `
UIR_INLINE f32x$ uir_where_f32_x$(i32x$ mask, f32x$ a, f32x$ b) { return (f32x$)uir_where_i32_x$(mask, (i32x$)a, (i32x$)b); }`},

	{"uir_max_i32_x$", needs{"i32x$", "uir_where_i32_x$"}, `
UIR_INLINE i32x$ uir_max_i32_x$(i32x$ a, i32x$ b) {
#if $ == 4 && defined __SSE4_1__ && !defined __clang__
  return __builtin_ia32_pmaxsd128(a, b);
#elif $ == 8 && defined __AVX2__ && !defined __clang__
  return __builtin_ia32_pmaxsd256(a, b);
#elif $ == 16 && defined __AVX512F__ && !defined __clang__
  return __builtin_ia32_pmaxsd512_mask(a, b, a, -1);
#else
  return uir_where_i32_x$(a < b, b, a);
#endif
}`},

	// a > b ? a : b, which is one instruction on x86.
	{"uir_greater_x$", needs{"f32x$", "uir_where_f32_x$"}, `
UIR_INLINE f32x$ uir_greater_x$(f32x$ a, f32x$ b) {
#if $ == 4 && defined __SSE__
  return __builtin_ia32_maxps(a, b);
#elif $ == 8 && defined __AVX__
  return __builtin_ia32_maxps256(a, b);
#elif $ == 16 && defined __AVX512F__ && !defined __clang__
  return __builtin_ia32_maxps512_mask(a, b, a, -1, 4);
#else
  return uir_where_f32_x$(a > b, a, b);
#endif
}`},

	// a < b ? a : b
	{"uir_lesser_x$", needs{"f32x$", "uir_where_f32_x$"}, `
UIR_INLINE f32x$ uir_lesser_x$(f32x$ a, f32x$ b) {
#if $ == 4 && defined __SSE__
  return __builtin_ia32_minps(a, b);
#elif $ == 8 && defined __AVX__
  return __builtin_ia32_minps256(a, b);
#elif $ == 16 && defined __AVX512F__ && !defined __clang__
  return __builtin_ia32_minps512_mask(a, b, a, -1, 4);
#else
  return uir_where_f32_x$(a < b, a, b);
#endif
}`},

	// vrangeps orders zeros but skips a NaN. Elsewhere, the two orders of uir_greater differ only on a NaN, which or-ing
	// keeps, and on zeros of both signs, where -0.0 - -0.0 is +0.0.
	{"uir_max_f32_x$", needs{"f32x$", "uir_splat_f32_x$", "i32x$", "uir_greater_x$"}, `
UIR_INLINE f32x$ uir_max_f32_x$(f32x$ a, f32x$ b) {
#if $ == 16 && defined __AVX512DQ__
  return __builtin_ia32_rangeps512_mask(a, b, 5, uir_splat_f32_x$(NAN), __builtin_ia32_cmpps512_mask(a, b, 7, -1, 4), 4);
#elif $ == 4 && defined __aarch64__
  __asm__("fmax %0.4s, %0.4s, %1.4s" : "+w"(a) : "w"(b));
  return a;
#else
  i32x$ one = (i32x$)uir_greater_x$(a, b), other = (i32x$)uir_greater_x$(b, a);
  return (f32x$)(one | other) - (f32x$)(one ^ other);
#endif
}`},

	// Left to itself, GCC joins in registers what the loads could put in place for free.
	{"uir_join2_x8", needs{"f32x8", "f32x4"}, `
UIR_INLINE f32x8 uir_join2_x8(f32x4 a, f32x4 b) {
#if defined __AVX__ && !defined __clang__
  return __builtin_ia32_vinsertf128_ps256(__builtin_ia32_ps256_ps(a), b, 1);
#else
  return __builtin_shufflevector(a, b, 0, 1, 2, 3, 4, 5, 6, 7);
#endif
}`},

	{"uir_join2_x16", needs{"f32x16", "f32x8"}, `
UIR_INLINE f32x16 uir_join2_x16(f32x8 a, f32x8 b) {
#if defined __AVX512DQ__ && !defined __clang__
  return __builtin_ia32_insertf32x8_mask(__builtin_ia32_ps512_256ps(a), b, 1, (f32x16){0}, -1);
#else
  return __builtin_shufflevector(a, b, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
#endif
}`},

	{"uir_join4_x16", needs{"f32x16", "f32x4", "uir_join2_x8"}, `
UIR_INLINE f32x16 uir_join4_x16(f32x4 a, f32x4 b, f32x4 c, f32x4 d) {
#if defined __AVX512F__ && !defined __clang__
  f32x16 all = __builtin_ia32_broadcastf32x4_512(b, __builtin_ia32_ps512_ps(a), 0xf0);
  return __builtin_ia32_broadcastf32x4_512(d, __builtin_ia32_broadcastf32x4_512(c, all, 0xf00), 0xf000);
#else
  return __builtin_shufflevector(uir_join2_x8(a, b), uir_join2_x8(c, d), 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
#endif
}`},

	// max(x, bound), for a bound that is neither NaN nor -0.0.
	{"uir_at_least_x$", needs{"f32x$", "uir_where_f32_x$"}, `
UIR_INLINE f32x$ uir_at_least_x$(f32x$ x, f32x$ bound) { return uir_where_f32_x$(x <= bound, bound, x); }`},

	{"uir_bitcast_f32_x$", needs{"f32x$", "i32x$"}, `
UIR_INLINE f32x$ uir_bitcast_f32_x$(i32x$ i) { return (f32x$)i; }`},

	{"uir_bitcast_i32_x$", needs{"i32x$", "f32x$", "uir_where_i32_x$", "uir_splat_i32_x$"}, `
UIR_INLINE i32x$ uir_bitcast_i32_x$(f32x$ x) { return uir_where_i32_x$(x != x, uir_splat_i32_x$(0x7fc00000), (i32x$)x); }`},

	// Lane i becomes lane i ^ distance. Swapping at each power of two in turn brings all lanes together.
	{"uir_swap_x$", nil, `
#if $ == 4
#define uir_swap_x$(x, d) __builtin_shufflevector(x, x, d % 4, (1 ^ d) % 4, (2 ^ d) % 4, (3 ^ d) % 4)
#elif $ == 8
#define uir_swap_x$(x, d) __builtin_shufflevector(x, x, d % 8, (1 ^ d) % 8, (2 ^ d) % 8, (3 ^ d) % 8, (4 ^ d) % 8, (5 ^ d) % 8, (6 ^ d) % 8, (7 ^ d) % 8)
#else
#define uir_swap_x$(x, d) __builtin_shufflevector(x, x, d, 1 ^ d, 2 ^ d, 3 ^ d, 4 ^ d, 5 ^ d, 6 ^ d, 7 ^ d, 8 ^ d, 9 ^ d, 10 ^ d, 11 ^ d, 12 ^ d, 13 ^ d, 14 ^ d, 15 ^ d)
#endif`},

	{"uir_across_x$", needs{"uir_swap_x$"}, `
#define uir_across_x$(x, step) \
  if ($ > 8) x = step(x, uir_swap_x$(x, 8)); \
  if ($ > 4) x = step(x, uir_swap_x$(x, 4)); \
  x = step(x, uir_swap_x$(x, 2)); \
  x = step(x, uir_swap_x$(x, 1));`},

	{"uir_plus", nil, `
#define uir_plus(a, b) (a + b)`},

	{"uir_times", nil, `
#define uir_times(a, b) (a * b)`},

	{"uir_across_max_f32_x$", needs{"f32x$", "uir_across_x$", "uir_max_f32_x$"}, `
UIR_INLINE float uir_across_max_f32_x$(f32x$ x) { uir_across_x$(x, uir_max_f32_x$) return x[0]; }`},

	{"uir_across_max_i32_x$", needs{"i32x$", "uir_across_x$", "uir_max_i32_x$"}, `
UIR_INLINE int32_t uir_across_max_i32_x$(i32x$ x) { uir_across_x$(x, uir_max_i32_x$) return x[0]; }`},

	{"uir_across_add_i32_x$", needs{"i32x$", "u32x$", "uir_across_x$", "uir_plus"}, `
UIR_INLINE int32_t uir_across_add_i32_x$(i32x$ v) { u32x$ x = (u32x$)v; uir_across_x$(x, uir_plus) return (int32_t)x[0]; }`},

	{"uir_across_mul_i32_x$", needs{"i32x$", "u32x$", "uir_across_x$", "uir_times"}, `
UIR_INLINE int32_t uir_across_mul_i32_x$(i32x$ v) { u32x$ x = (u32x$)v; uir_across_x$(x, uir_times) return (int32_t)x[0]; }`},

	{"uir_any_x$", needs{"i32x$", "f32x$", "uir_across_add_i32_x$"}, `
UIR_INLINE bool uir_any_x$(i32x$ mask) {
#if $ == 4 && defined __SSE__
  return __builtin_ia32_movmskps((f32x$)mask);
#elif $ == 8 && defined __AVX__
  return __builtin_ia32_movmskps256((f32x$)mask);
#else
  return uir_across_add_i32_x$(mask);
#endif
}`},

	{"uir_checked_cast_x$", needs{"i32x$", "f32x$", "uir_report", "uir_any_x$"}, `
UIR_INLINE i32x$ uir_checked_cast_x$(f32x$ x, int32_t *fault, int32_t code) {
  i32x$ fits = (x >= -2147483648.0f) & (x < 2147483648.0f);
  uir_report(uir_any_x$(~fits), fault, code);
  return __builtin_convertvector((f32x$)(fits & (i32x$)x), i32x$);
}`},

	{"uir_saturating_cast_x$", needs{"i32x$", "f32x$"}, `
UIR_INLINE i32x$ uir_saturating_cast_x$(f32x$ x) {
  i32x$ above = x >= 2147483648.0f, fits = (x >= -2147483648.0f) & ~above;
  return __builtin_convertvector((f32x$)(fits & (i32x$)x), i32x$) | (above & 2147483647) | ((x < -2147483648.0f) & INT32_MIN);
}`},

	// No CPU divides vectors of integers. A quotient of doubles is nearer to the true one than 1 / b, so it truncates alike.
	{"uir_floor_div_x$", needs{"i32x$", "uir_where_i32_x$", "uir_splat_i32_x$", "u32x$"}, `
UIR_INLINE i32x$ uir_floor_div_x$(i32x$ a, i32x$ b) {
  typedef double wide __attribute__((vector_size(8 * $)));
  i32x$ zero = b == 0, negates = b == -1, d = uir_where_i32_x$(zero | negates, uir_splat_i32_x$(1), b);
  i32x$ q = __builtin_convertvector(__builtin_convertvector(a, wide) / __builtin_convertvector(d, wide), i32x$);
  q += (q * d != a) & ((a ^ d) < 0);
  return (i32x$)((u32x$)(q ^ negates) - (u32x$)negates) | zero;
}`},

	{"uir_floor_mod_x$", needs{"i32x$", "u32x$", "uir_floor_div_x$"}, `
UIR_INLINE i32x$ uir_floor_mod_x$(i32x$ a, i32x$ b) { return (i32x$)((u32x$)a - (u32x$)b * (u32x$)uir_floor_div_x$(a, b)); }`},

	{"uir_floor_div_positive_x$", needs{"i32x$", "u32x$"}, `
UIR_INLINE i32x$ uir_floor_div_positive_x$(i32x$ a, i32x$ b) { return (a >> 31) ^ (i32x$)((u32x$)((a >> 31) ^ a) / (u32x$)b); }`},

	{"uir_floor_mod_positive_x$", needs{"i32x$", "u32x$", "uir_floor_div_positive_x$"}, `
UIR_INLINE i32x$ uir_floor_mod_positive_x$(i32x$ a, i32x$ b) {
  return (i32x$)((u32x$)a - (u32x$)b * (u32x$)uir_floor_div_positive_x$(a, b));
}`},

	{"uir_floor_div_power_x$", needs{"i32x$"}, `
UIR_INLINE i32x$ uir_floor_div_power_x$(i32x$ a, i32x$ b) { return a >> __builtin_ctz(b[0]); }`},
}
