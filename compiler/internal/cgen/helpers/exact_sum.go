package helpers

// exactSum has the helper that adds terms in order with a chunk of them in each lane, and its parts. docs/exact-sum.md
// gives the argument, in the same words.
var exactSum = []helper{
	// A shuffle of a and b, whose lane i is their lane pick(i, d).
	{"uir_shuffle_x4", nil, `
#define uir_shuffle_x4(a, b, pick, d) __builtin_shufflevector(a, b, pick(0, d), pick(1, d), pick(2, d), pick(3, d))`},

	{"uir_shuffle_x8", nil, `
#define uir_shuffle_x8(a, b, pick, d) __builtin_shufflevector(a, b, pick(0, d), pick(1, d), pick(2, d), pick(3, d), \
  pick(4, d), pick(5, d), pick(6, d), pick(7, d))`},

	{"uir_shuffle_x16", nil, `
#define uir_shuffle_x16(a, b, pick, d) __builtin_shufflevector(a, b, pick(0, d), pick(1, d), pick(2, d), pick(3, d), \
  pick(4, d), pick(5, d), pick(6, d), pick(7, d), pick(8, d), pick(9, d), pick(10, d), pick(11, d), \
  pick(12, d), pick(13, d), pick(14, d), pick(15, d))`},

	// Lane d and those after it, of a followed by b.
	{"uir_slide_x$", needs{"uir_shuffle_x$", "uir_plus"}, `
#define uir_slide_x$(a, b, d) uir_shuffle_x$(a, b, uir_plus, d)`},

	// In each group of four lanes, the even or the odd ones of a and then of b. Two rounds of these transpose a group.
	{"uir_alternate_x$", needs{"uir_shuffle_x$"}, `
#define UIR_ALTERNATE_$(i, odd) (i / 4 * 4 + i % 2 * 2 + i / 2 % 2 * $ + odd)
#define uir_alternate_x$(a, b, odd) uir_shuffle_x$(a, b, UIR_ALTERNATE_$, odd)`},

	{"uir_add_pairs_x$", needs{"uir_alternate_x$"}, `
#define uir_add_pairs_x$(a, b) (uir_alternate_x$(a, b, 0) + uir_alternate_x$(a, b, 1))`},

	// Four terms of every fourth chunk.
	{"uir_chunk_rows_x4", needs{"f32x4"}, `
#define uir_chunk_rows_x4(p) *(const f32x4 *)(p)`},

	{"uir_chunk_rows_x8", needs{"uir_join2_x8", "f32x4"}, `
#define uir_chunk_rows_x8(p) uir_join2_x8(*(const f32x4 *)(p), *(const f32x4 *)(p + 256))`},

	{"uir_chunk_rows_x16", needs{"uir_join4_x16", "f32x4"}, `
#define uir_chunk_rows_x16(p) \
  uir_join4_x16(*(const f32x4 *)(p), *(const f32x4 *)(p + 256), *(const f32x4 *)(p + 512), *(const f32x4 *)(p + 768))`},

	// The larger of a magnitude and that of x. It may overlook a NaN.
	{"uir_peak_x$", needs{"f32x$", "uir_max_i32_x$", "i32x$"}, `
#if $ == 16 && defined __AVX512DQ__
#define uir_peak_x$(peak, x) __builtin_ia32_rangeps512_mask(peak, x, 11, x, -1, 4)
#else
#define uir_peak_x$(peak, x) (f32x$)uir_max_i32_x$((i32x$)peak, (i32x$)x & 0x7fffffff)
#endif`},

	// For each chunk of a tile, about the sum of those from first up to it. Up to first it is -0.0, which changes no total.
	{"uir_sums_before_x$", needs{"f32x$", "uir_add_pairs_x$", "uir_swap_x$", "uir_slide_x$", "uir_where_f32_x$", "i32x$"}, `
UIR_INLINE f32x$ uir_sums_before_x$(const float *tile, int32_t first) {
  static const int32_t lane[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
  f32x$ none = -(f32x$){0}, sums = none;
  for (const f32x$ *p = (const f32x$ *)tile, *end = p + 64; p < end; p += 256 / $) {
    f32x$ a = p[0], b = p[64 / $], c = p[128 / $], d = p[192 / $];
    for (int64_t i = 1; i < 64 / $; i++) a += p[i], b += p[64 / $ + i], c += p[128 / $ + i], d += p[192 / $ + i];
    a = uir_add_pairs_x$(a, b), c = uir_add_pairs_x$(c, d), a = uir_add_pairs_x$(a, c);
    if ($ > 8) a += uir_swap_x$(a, 8);
    if ($ > 4) a += uir_swap_x$(a, 4);
    sums = uir_slide_x$(sums, a, 4);
  }
  sums = uir_slide_x$(none, uir_where_f32_x$(*(const i32x$ *)lane < first, none, sums), $ - 1);
  sums += uir_slide_x$(none, sums, $ - 1);
  sums += uir_slide_x$(none, sums, $ - 2);
  if ($ > 4) sums += uir_slide_x$(none, sums, $ - 4);
  if ($ > 8) sums += uir_slide_x$(none, sums, $ / 2);
  return sums;
}`},

	// The shortcut for terms of the total's sign: it returns whether it could add a whole tile to the total.
	// Unless the first terms are small beside the total, a tie is too likely for a try to pay.
	{"uir_add_at_once_x$", needs{"f32x$", "u32x$", "uir_any_x$", "i32x$", "uir_across_add_i32_x$"}, `
static bool uir_add_at_once_x$(float *total, const float *tile) {
  const f32x$ *p = (const f32x$ *)tile;
  uint32_t start;
  memcpy(&start, total, 4);
  uint32_t exponent = start >> 23 & 0xff;
  u32x$ starts = start - (u32x$){0};
  if (exponent == 0xff || uir_any_x$((i32x$)((((u32x$)*p ^ (start & INT32_MIN)) >> 23) + 12) > (int32_t)exponent)) return false;
  f32x$ a = (f32x$)starts, b = a, twin_a = (f32x$)(starts ^ 1), twin_b = twin_a;
  u32x$ opposed = {0};
  for (const f32x$ *end = p + 64; p < end; p += 2) {
    a += p[0], twin_a += p[0], b += p[1], twin_b += p[1];
    opposed |= ((u32x$)p[0] ^ starts) | ((u32x$)p[1] ^ starts);
  }
  u32x$ left = (((u32x$)a ^ starts) | ((u32x$)b ^ starts) | ((u32x$)twin_a ^ starts) | ((u32x$)twin_b ^ starts)) >> 23;
  u32x$ tied = ~(((u32x$)a ^ (u32x$)twin_a) & ((u32x$)b ^ (u32x$)twin_b)) << 31;
  uint32_t sum = start + uir_across_add_i32_x$((i32x$)((u32x$)a + (u32x$)b - 2 * start));
  if (uir_any_x$((i32x$)(opposed | -left | tied) >> 31) || (sum ^ start) >> 23) return false;
  memcpy(total, &sum, 4);
  return true;
}`},

	{"uir_chunk", nil, `
enum { uir_chunk = 64 };`},

	{"uir_total", nil, `
typedef union { float value; uint32_t bits; } uir_total;`},

	// What the stitch knows of each lane of a tile.
	{"uir_folds_x$", nil, `
typedef struct { _Alignas(64) uint32_t ends[4][$], guess[$], reach[$], scale[$], coarse[$]; } uir_folds_x$;`},

	// Folds the chunks of the tile that starts at a term, from first on, given about the total before them. While it works on
	// a term, it prefetches the same element of each of the streams ahead.
	{"uir_fold_chunks_x$", needs{"uir_folds_x$", "uir_chunk", "u32x$", "uir_sums_before_x$", "f32x$", "uir_chunk_rows_x$", "uir_alternate_x$", "uir_peak_x$", "i32x$"}, `
UIR_INLINE void uir_fold_chunks_x$(uir_folds_x$ *folds, float total, const float *terms, int64_t at, int64_t first, const void *const *ahead, int64_t streams) {
  enum { CHUNK = uir_chunk, MARGIN = 256, EXPONENT = 0xff << 23, BINADE = 1 << 23 };
  const float *tile = terms + at;
  u32x$ guess = (u32x$)(total + uir_sums_before_x$(tile, first));
  f32x$ even = (f32x$)guess, low = (f32x$)(guess + (1 - MARGIN)), other = (f32x$)(guess + 2), high = (f32x$)(guess + (3 + MARGIN));
  u32x$ differ = (u32x$)low ^ (u32x$)high;
  f32x$ peak = {0};
  for (int64_t i = 0; i < CHUNK; i += 4) {
    for (int64_t s = 0; s < streams; s++) {
      const float *next = (const float *)ahead[s] + at + i * $;
      __builtin_prefetch(next);
      if ($ > 4) __builtin_prefetch(next + 16);
      if ($ > 8) __builtin_prefetch(next + 32), __builtin_prefetch(next + 48);
    }
    const float *p = tile + i;
    f32x$ a = uir_chunk_rows_x$(p), b = uir_chunk_rows_x$(p + CHUNK), c = uir_chunk_rows_x$(p + 2 * CHUNK), d = uir_chunk_rows_x$(p + 3 * CHUNK);
    f32x$ ab0 = uir_alternate_x$(a, b, 0), cd0 = uir_alternate_x$(c, d, 0), ab1 = uir_alternate_x$(a, b, 1), cd1 = uir_alternate_x$(c, d, 1), x;
#define UIR_STEP(ab, cd, odd) \
    x = uir_alternate_x$(ab, cd, odd), even += x, low += x, other += x, high += x; \
    differ |= (u32x$)low ^ (u32x$)high, peak = uir_peak_x$(peak, high);
    UIR_STEP(ab0, cd0, 0) UIR_STEP(ab1, cd1, 0) UIR_STEP(ab0, cd0, 1) UIR_STEP(ab1, cd1, 1)
#undef UIR_STEP
  }

  /* Each condition is the sign of a difference. */
  u32x$ end = (u32x$)even, power = guess & EXPONENT;
  u32x$ climb = (u32x$)peak - power, together = (differ >> 23) - 1, within = climb - 3 * BINADE;
  u32x$ normal = -power & -(end & EXPONENT), finite = (end & EXPONENT) - EXPONENT;
  u32x$ good = (u32x$)((i32x$)(together & within & normal & finite) >> 31);
  u32x$ scale = (u32x$)__builtin_convertvector((f32x$)(good & ((guess & -BINADE) - (end & -BINADE) + 129 * BINADE)), i32x$);
  u32x$ *ends = (u32x$ *)folds->ends;
  ends[0] = end, ends[1] = (u32x$)low + scale * (MARGIN / 4), ends[2] = (u32x$)other, ends[3] = (u32x$)high - scale * (MARGIN / 4);
  *(u32x$ *)folds->guess = guess, *(u32x$ *)folds->reach = good & (MARGIN - 4);
  *(u32x$ *)folds->scale = scale, *(u32x$ *)folds->coarse = (2 * BINADE - 1 - climb) >> 31 << 2;
}`},

	// Takes the true total through a tile's chunks from first on. It returns how many had to be folded a term at a time.
	{"uir_stitch_x$", needs{"uir_folds_x$", "uir_total", "uir_chunk"}, `
UIR_INLINE int32_t uir_stitch_x$(float *sum, const uir_folds_x$ *folds, const float *tile, int64_t first) {
  uir_total total = {*sum};
  int32_t serial = 0;
  for (int64_t j = first; j < $; j++) {
    uint32_t off = total.bits - folds->guess[j], reach = folds->reach[j];
    if (__builtin_expect(off + reach <= 2 * reach && !(off & folds->coarse[j]), 1)) {
      total.bits = folds->ends[off % 4][j] + ((int32_t)off >> 2) * folds->scale[j];
    } else {
      float value = total.value;
      for (int64_t i = 0; i < uir_chunk; i++) value += tile[j * uir_chunk + i];
      total.value = value, serial++;
    }
  }
  *sum = total.value;
  return serial;
}`},

	// Returns where the next tile starts, and the first of its chunks that is wholly undone. The last tile moves back. If too
	// few chunks are left to repay it, none is first.
	{"uir_next_tile_x$", needs{"uir_chunk"}, `
UIR_INLINE int64_t uir_next_tile_x$(int64_t *first, int64_t done, int64_t n) {
  int64_t at = done < n - uir_chunk * $ ? done : n - uir_chunk * $;
  *first = (uint32_t)(done - at + uir_chunk - 1) / uir_chunk;
  if (at < 0 || 4 * *first > 3 * $) *first = $;
  return at;
}`},

	{"uir_add_in_turn", nil, `
UIR_INLINE float uir_add_in_turn(float total, const float *terms, int64_t from, int64_t to) {
  for (; from < to; from++) total += terms[from];
  return total;
}`},

	// Adds terms from done up to n to a total. It may read those before done too. misses counts the tiles since the last
	// that went well. The shortcut is passed in, if at all, so that a program of short sums need not compile it.
	{"uir_exact_sum_x$", needs{"uir_chunk", "uir_next_tile_x$", "uir_add_in_turn", "uir_folds_x$", "uir_fold_chunks_x$", "uir_stitch_x$"}, `
UIR_LINKAGE __attribute__((noinline)) void uir_exact_sum_x$(float *sum, int32_t *misses, const float *terms, int64_t done, int64_t n,
                                                       const void *const *ahead, int64_t streams, bool (*at_once)(float *, const float *)) {
  enum { TILE = uir_chunk * $ };
  for (int64_t at, first; done < n; done = at + TILE) {
    at = uir_next_tile_x$(&first, done, n);
    if (at_once && at == done && at_once(sum, terms + at)) continue;
    uint32_t missed = (*misses)++;
    if (missed % 32 && (missed > 32 || missed & (missed - 1))) first = $;
    *sum = uir_add_in_turn(*sum, terms, done, at + first * uir_chunk);
    if (first == $) continue;
    uir_folds_x$ folds;
    uir_fold_chunks_x$(&folds, *sum, terms, at, first, ahead, streams);
    if (8 * uir_stitch_x$(sum, &folds, terms + at, first) < 5 * $) *misses = 0;
  }
}`},
}
