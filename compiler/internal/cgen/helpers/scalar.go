package helpers

// portable helpers are C11, and serve plain and tuned code alike.
var portable = []helper{
	{"uir_parallel_for", nil, `
void uir_parallel_for(int32_t n, void (*body)(int32_t, void *), void *ctx);`},

	{"uir_wrapping_add", nil, `
static inline int32_t uir_wrapping_add(int32_t a, int32_t b) { return (int32_t)((uint32_t)a + (uint32_t)b); }`},

	{"uir_wrapping_mul", nil, `
static inline int32_t uir_wrapping_mul(int32_t a, int32_t b) { return (int32_t)((uint32_t)a * (uint32_t)b); }`},

	{"uir_max_i32", nil, `
static inline int32_t uir_max_i32(int32_t a, int32_t b) { return a < b ? b : a; }`},

	{"uir_shl", nil, `
static inline int32_t uir_shl(int32_t a, int32_t b) { return (int32_t)((uint32_t)a << (b & 31)); }`},

	{"uir_div", nil, `
static inline int32_t uir_div(int32_t a, int32_t b) { return b == 0 ? 0 : b == -1 ? (int32_t)(0u - (uint32_t)a) : a / b; }`},

	{"uir_mod", nil, `
static inline int32_t uir_mod(int32_t a, int32_t b) { return b == 0 || b == -1 ? 0 : a % b; }`},

	{"uir_cast", nil, `
static inline int32_t uir_cast(float x) { return x >= -2147483648.0f && x < 2147483648.0f ? (int32_t)x : 0; }`},

	{"uir_floor_div", nil, `
static inline int32_t uir_floor_div(int32_t a, int32_t b) {
  return b == 0 ? -1 : b == -1 ? (int32_t)(0u - (uint32_t)a) : a / b - (a % b != 0 && (a < 0) != (b < 0));
}`},

	{"uir_floor_mod", nil, `
static inline int32_t uir_floor_mod(int32_t a, int32_t b) {
  int32_t r = b == 0 ? a : b == -1 ? 0 : a % b;
  return r != 0 && (r < 0) != (b < 0) ? r + b : r;
}`},

	// For a negative a, floor(a / b) is ~(~a / b).
	{"uir_floor_div_positive", nil, `
static inline int32_t uir_floor_div_positive(int32_t a, int32_t b) {
  int32_t sign = -(a < 0);
  return sign ^ (int32_t)((uint32_t)(sign ^ a) / (uint32_t)b);
}`},

	{"uir_floor_mod_positive", needs{"uir_floor_div_positive"}, `
static inline int32_t uir_floor_mod_positive(int32_t a, int32_t b) {
  return (int32_t)((uint32_t)a - (uint32_t)b * (uint32_t)uir_floor_div_positive(a, b));
}`},

	// The division is exact, so compilers make it a shift.
	{"uir_floor_div_power", nil, `
static inline int32_t uir_floor_div_power(int32_t a, int32_t b) { return (a & -b) / b; }`},

	{"uir_saturating_cast", nil, `
static inline int32_t uir_saturating_cast(float x) {
  return x != x ? 0 : x >= 2147483648.0f ? 2147483647 : x < -2147483648.0f ? INT32_MIN : (int32_t)x;
}`},

	{"uir_pick", nil, `
static inline int32_t uir_pick(int32_t i, uint32_t n) { return (uint32_t)i < n ? i : 0; }`},

	{"uir_bitcast_f32", nil, `
static inline float uir_bitcast_f32(int32_t i) { float x; memcpy(&x, &i, 4); return x; }`},

	{"uir_bitcast_i32", nil, `
static inline int32_t uir_bitcast_i32(float x) { int32_t i; memcpy(&i, &x, 4); return x != x ? 0x7fc00000 : i; }`},

	// What is left after the comparisons is a NaN, or two equal values. Adding two zeros gives -0.0 only if both are.
	{"uir_max_f32", nil, `
static inline float uir_max_f32(float a, float b) { return a > b ? a : b > a ? b : a == b && a != 0.0f ? a : a + b; }`},

	{"uir_floor", nil, `
static inline float uir_floor(float x) {
  if (!(x > -8388608.0f && x < 8388608.0f)) return x;
  float t = (float)(int32_t)x;
  return x < t ? t - 1.0f : t;
}`},

	{"uir_exp2", needs{"uir_floor", "uir_bitcast_f32"}, `
static inline float uir_exp2(float x) {
  if (x != x) return x;
  x = x < -150.0f ? -150.0f : x > 128.0f ? 128.0f : x;
  float n = uir_floor(x + 0.5f), f = x - n;
  float p = ((1.5252734e-05f * f + 0.0001540353f) * f + 0.0013333558f) * f + 0.009618129f;
  p = (((p * f + 0.05550411f) * f + 0.2402265f) * f + 0.6931472f) * f + 1.0f;
  int32_t h = (int32_t)n / 2, k = (int32_t)n - h;
  return p * uir_bitcast_f32((h + 127) << 23) * uir_bitcast_f32((k + 127) << 23);
}`},

	{"uir_log2", needs{"uir_bitcast_i32", "uir_bitcast_f32"}, `
static inline float uir_log2(float x) {
  if (!(x > 0.0f && x < INFINITY)) return x == 0.0f ? -INFINITY : x < 0.0f ? NAN : x;
  float adjust = x < 1.1754944e-38f ? -23.0f : 0.0f;
  int32_t bits = uir_bitcast_i32(x < 1.1754944e-38f ? x * 8388608.0f : x), e = (bits >> 23) - 127;
  float m = uir_bitcast_f32((bits & 0x7fffff) | 0x3f800000);
  if (m > 1.4142135f) m *= 0.5f, e++;
  float s = (m - 1.0f) * (1.0f / (m + 1.0f)), t = s * s;
  float q = (((0.3205989f * t + 0.41219857f) * t + 0.57707804f) * t + 0.9617967f) * t + 2.88539f;
  return ((float)e + adjust) + s * q;
}`},

	{"uir_sqrt", needs{"uir_exp2", "uir_log2"}, `
static inline float uir_sqrt(float x) {
  if (!(x > 0.0f && x < INFINITY)) return x < 0.0f ? NAN : x;
  float y = uir_exp2(uir_log2(x) * 0.5f);
  return (y + x * (1.0f / y)) * 0.5f;
}`},

	{"uir_sin", needs{"uir_floor"}, `
static inline float uir_sin(float x) {
  if (!(x > -INFINITY && x < INFINITY)) return NAN;
  float k = uir_floor(x * 0.15915494f + 0.5f), r = (x + k * -6.28125f) + k * -0.0019353072f;
  r = r > 1.5707964f ? 3.1415927f - r : r < -1.5707964f ? -3.1415927f - r : r;
  r = r > 1.5707964f ? 1.5707964f : r < -1.5707964f ? -1.5707964f : r;
  float t = r * r, p = ((1.6059044e-10f * t - 2.5052108e-08f) * t + 2.7557319e-06f) * t - 0.0001984127f;
  return r * (((p * t + 0.008333334f) * t - 0.16666667f) * t + 1.0f);
}`},
}

// tunedScalar helpers need the prelude.
var tunedScalar = []helper{
	// A kernel goes on after a fault, and what follows may fail only because of it. So the earliest statement's code is kept.
	// Threads that fail at the same moment may leave either's.
	{"uir_report", nil, `
UIR_INLINE void uir_report(bool failed, int32_t *fault, int32_t code) {
  if (__builtin_expect(failed, 0) && __atomic_load_n(fault, __ATOMIC_RELAXED) - 1u >= (uint32_t)code) __atomic_store_n(fault, code, __ATOMIC_RELAXED);
}`},

	{"uir_checked_div", needs{"uir_report", "uir_div"}, `
static inline int32_t uir_checked_div(int32_t a, int32_t b, int32_t *fault, int32_t code) {
  uir_report(b == 0, fault, code);
  return uir_div(a, b);
}`},

	{"uir_checked_mod", needs{"uir_report", "uir_mod"}, `
static inline int32_t uir_checked_mod(int32_t a, int32_t b, int32_t *fault, int32_t code) {
  uir_report(b == 0, fault, code);
  return uir_mod(a, b);
}`},

	{"uir_checked_shl", needs{"uir_report", "uir_shl"}, `
static inline int32_t uir_checked_shl(int32_t a, int32_t b, int32_t *fault, int32_t code) {
  uir_report((uint32_t)b > 31, fault, code);
  return uir_shl(a, b);
}`},

	{"uir_checked_cast", needs{"uir_report", "uir_cast"}, `
static inline int32_t uir_checked_cast(float x, int32_t *fault, int32_t code) {
  uir_report(!(x >= -2147483648.0f && x < 2147483648.0f), fault, code);
  return uir_cast(x);
}`},

	{"uir_checked_pick", needs{"uir_report", "uir_pick"}, `
static inline int32_t uir_checked_pick(int32_t i, uint32_t n, int32_t *fault, int32_t code) {
  uir_report((uint32_t)i >= n, fault, code);
  return uir_pick(i, n);
}`},

	{"uir_fence", nil, `
UIR_INLINE void uir_fence(void) {
#ifdef __SSE__
  __builtin_ia32_sfence();
#endif
}`},

	// Copies fewer than 16 elements.
	{"uir_copy_few", nil, `
UIR_INLINE void uir_copy_few(int32_t *to, const int32_t *from, int64_t n) {
  if (n & 8) memcpy(to, from, 32);
  if (n & 4) memcpy(to + (n & 8), from + (n & 8), 16);
  if (n & 2) memcpy(to + (n & 12), from + (n & 12), 8);
  if (n & 1) to[n - 1] = from[n - 1];
}`},
}
