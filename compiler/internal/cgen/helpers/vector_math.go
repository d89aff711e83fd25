package helpers

// vectorMath helpers give the same bits as the scalar ones on all 2^32 inputs, which `make prove-math` checks.
var vectorMath = []helper{
	// floor(x), for |x| < 2^31. The sign of a zero result does not matter to its callers.
	{"uir_floor_x$", needs{"f32x$", "i32x$"}, `
UIR_INLINE f32x$ uir_floor_x$(f32x$ x) {
#if $ == 4 && defined __SSE4_1__
  return __builtin_ia32_roundps(x, 9);
#elif $ == 8 && defined __AVX__
  return __builtin_ia32_roundps256(x, 9);
#elif $ == 16 && defined __AVX512F__
  return __builtin_ia32_rndscaleps_mask(x, 9, x, -1, 4);
#else
  f32x$ t = __builtin_convertvector(__builtin_convertvector(x, i32x$), f32x$);
  return t + __builtin_convertvector(x < t, f32x$);
#endif
}`},

	// A NaN passes through the clamps and the polynomial, whatever the scale. The first scaling is exact however n is
	// halved, so the one rounding is that of the second. vscalefps does both, and needs no clamps: it overflows and
	// underflows where they would, and an infinite n overrides the NaN that it made of p.
	{"uir_exp2_x$", needs{"f32x$", "uir_lesser_x$", "uir_splat_f32_x$", "uir_greater_x$", "uir_floor_x$", "u32x$"}, `
UIR_INLINE f32x$ uir_exp2_x$(f32x$ x) {
#if !($ == 16 && defined __AVX512F__)
  x = uir_lesser_x$(uir_splat_f32_x$(128.0f), uir_greater_x$(uir_splat_f32_x$(-150.0f), x));
#endif
  f32x$ n = uir_floor_x$(x + 0.5f), f = x - n;
  f32x$ p = ((1.5252734e-05f * f + 0.0001540353f) * f + 0.0013333558f) * f + 0.009618129f;
  p = (((p * f + 0.05550411f) * f + 0.2402265f) * f + 0.6931472f) * f + 1.0f;
#if $ == 16 && defined __AVX512F__
  return __builtin_ia32_scalefps512_mask(p, n, p, -1, 4);
#else
  u32x$ both = (u32x$)(n + 12583166.0f), half = both >> 1;
  return p * (f32x$)(half << 23) * (f32x$)((both - half) << 23);
#endif
}`},

	// log2 of a positive finite x. Adding to the bits carries into the exponent exactly when the mantissa is over sqrt 2.
	{"uir_log2_positive_x$", needs{"f32x$", "i32x$", "u32x$", "uir_where_f32_x$"}, `
UIR_INLINE f32x$ uir_log2_positive_x$(f32x$ x) {
  i32x$ tiny = x < 1.1754944e-38f;
  u32x$ bits = (u32x$)uir_where_f32_x$(tiny, (f32x$)((i32x$)x & tiny) * 8388608.0f, x) + (0x3f800000 - 0x3fb504f4 + 0x800000);
  f32x$ m = (f32x$)((bits & 0x7fffff) + (0x3fb504f4 - 0x800000));
  f32x$ s = (m - 1.0f) * (1.0f / (m + 1.0f)), t = s * s;
  f32x$ q = (((0.3205989f * t + 0.41219857f) * t + 0.57707804f) * t + 0.9617967f) * t + 2.88539f;
  return __builtin_convertvector((i32x$)(bits >> 23) - 127 + (tiny & -23), f32x$) + s * q;
}`},

	{"uir_log2_x$", needs{"f32x$", "uir_where_f32_x$", "uir_splat_f32_x$", "i32x$", "uir_log2_positive_x$"}, `
UIR_INLINE f32x$ uir_log2_x$(f32x$ x) {
  f32x$ special = uir_where_f32_x$(x == 0.0f, uir_splat_f32_x$(-INFINITY), (f32x$)((i32x$)x | (x < 0.0f)));
  return uir_where_f32_x$((x > 0.0f) & (x < INFINITY), uir_log2_positive_x$(x), special);
}`},

	// Lanes whose result is special compute the root of 1, since subnormal garbage would slow all the others.
	{"uir_sqrt_x$", needs{"f32x$", "i32x$", "uir_where_f32_x$", "uir_splat_f32_x$", "uir_exp2_x$", "uir_log2_positive_x$"}, `
UIR_INLINE f32x$ uir_sqrt_x$(f32x$ x) {
  i32x$ usual = (x > 0.0f) & (x < INFINITY);
  f32x$ safe = uir_where_f32_x$(usual, x, uir_splat_f32_x$(1.0f)), y = uir_exp2_x$(uir_log2_positive_x$(safe) * 0.5f);
  return uir_where_f32_x$(usual, (y + safe * (1.0f / y)) * 0.5f, (f32x$)((i32x$)x | (x < 0.0f)));
}`},

	// An infinity becomes NaN in the reduction.
	{"uir_sin_x$", needs{"f32x$", "i32x$", "uir_where_f32_x$", "uir_floor_x$", "uir_lesser_x$", "uir_splat_f32_x$", "uir_greater_x$"}, `
UIR_INLINE f32x$ uir_sin_x$(f32x$ x) {
  f32x$ turns = x * 0.15915494f + 0.5f;
  i32x$ small = (f32x$)((i32x$)turns & 0x7fffffff) < 8388608.0f;
  f32x$ k = uir_where_f32_x$(small, uir_floor_x$((f32x$)((i32x$)turns & small)), turns);
  f32x$ r = (x + k * -6.28125f) + k * -0.0019353072f;
  r = uir_where_f32_x$(r > 1.5707964f, 3.1415927f - r, uir_where_f32_x$(r < -1.5707964f, -3.1415927f - r, r));
  r = uir_lesser_x$(uir_splat_f32_x$(1.5707964f), uir_greater_x$(uir_splat_f32_x$(-1.5707964f), r));
  f32x$ t = r * r, p = ((1.6059044e-10f * t - 2.5052108e-08f) * t + 2.7557319e-06f) * t - 0.0001984127f;
  return r * (((p * t + 0.008333334f) * t - 0.16666667f) * t + 1.0f);
}`},
}
