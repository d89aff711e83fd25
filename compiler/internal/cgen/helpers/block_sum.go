package helpers

// blockSum is the one helper of exact sums.
var blockSum = []helper{
	// The in-order sum of total and n terms, or NaN if it cannot be had at once. n is a multiple of 2 vectors.
	// docs/exact-sum.md gives the argument.
	{"uir_block_sum_x$", needs{"uir_bitcast_f32", "f32x$", "i32x$", "uir_max_i32_x$", "uir_any_x$", "uir_across_x$", "uir_plus"}, `
static inline float uir_block_sum_x$(float total, const float *terms, int64_t n) {
  int32_t bits;
  memcpy(&bits, &total, 4);
  int32_t exponent = bits & 0x7f800000;
  if (exponent < 26 << 23 || exponent > 252 << 23) return NAN;
  float power = uir_bitcast_f32(exponent), rounder = 1.5f * power;
  f32x$ sum = {0}, sum2 = {0}, size = {0}, size2 = {0};
  i32x$ worst = {0};
  for (int64_t i = 0; i < n; i += 2 * $) {
    f32x$ x = *(const f32x$ *)&terms[i], y = *(const f32x$ *)&terms[i + $];
    f32x$ rx = (x + rounder) - rounder, ry = (y + rounder) - rounder;
    sum += rx, size += (f32x$)((i32x$)rx & 0x7fffffff);
    sum2 += ry, size2 += (f32x$)((i32x$)ry & 0x7fffffff);
    worst = uir_max_i32_x$(worst, uir_max_i32_x$((i32x$)(x - rx) & 0x7fffffff, (i32x$)(y - ry) & 0x7fffffff));
  }
  if (uir_any_x$(worst >= exponent - (24 << 23))) return NAN;
  sum += sum2, size += size2;
  uir_across_x$(sum, uir_plus)
  uir_across_x$(size, uir_plus)
  float start = __builtin_fabsf(total), outward = total < 0.0f ? -sum[0] : sum[0];
  float rise = (size[0] + outward) * 0.5f, fall = (size[0] - outward) * 0.5f;
  if (!(size[0] < 0.5f * power && rise < 2.0f * power - start && fall < start - power)) return NAN;
  return total + sum[0];
}`},
}
