package helpers

// relaySum has the helpers with which several threads share one exact sum. docs/exact-sum.md explains them.
var relaySum = []helper{
	// An f32 and a count of blocks, which change together.
	{"uir_mark", nil, `
typedef union { int64_t word; struct { float total; int32_t blocks; }; } uir_mark;`},

	{"uir_peek", needs{"uir_mark"}, `
#define uir_peek(mark) ((uir_mark){__atomic_load_n(&(mark).word, __ATOMIC_RELAXED)})`},

	// The baton has the true total of the blocks that it counts. An estimate has about the sum of the last that it counts.
	{"uir_relay", needs{"uir_mark"}, `
typedef struct { uir_mark baton, estimates[4]; int64_t claimed; } uir_relay;`},

	{"uir_claim", needs{"uir_relay"}, `
#define uir_claim(relay) __atomic_fetch_add(&((uir_relay *)(relay))->claimed, 1, __ATOMIC_RELAXED)`},

	// Waits for the total before a block, or for an estimate of it. It fails if the block is done already, or if an earlier one
	// is overdue, whose thread must have lost its CPU. Then the claims start again from that block.
	{"uir_await_total", needs{"uir_relay", "uir_mark", "uir_peek"}, `
static bool uir_await_total(uir_relay *relay, int32_t block, bool roughly, uir_mark *known) {
  for (int32_t turns = 0;; turns++) {
    uir_mark mark = uir_peek(relay->baton);
    if (turns == 1024) {
      __atomic_store_n(&relay->claimed, mark.blocks, __ATOMIC_RELAXED);
      return false;
    }
    while (roughly && mark.blocks < block) {
      uir_mark estimate = uir_peek(relay->estimates[mark.blocks % 4]);
      if (estimate.blocks != mark.blocks + 1) break;
      mark.total += estimate.total, mark.blocks++;
    }
    if (mark.blocks >= block) return *known = mark, mark.blocks == block;
#if defined __x86_64__
    __builtin_ia32_pause();
#elif defined __aarch64__
    __asm__ volatile("isb");
#endif
  }
}`},

	{"uir_estimate_sum_x$", needs{"f32x$", "uir_across_x$", "uir_plus", "uir_add_in_turn"}, `
UIR_INLINE float uir_estimate_sum_x$(const float *terms, int64_t done, int64_t n) {
  f32x$ a = {0}, b = a, c = a, d = a;
  for (; done <= n - 4 * $; done += 4 * $) {
    const f32x$ *p = (const f32x$ *)(terms + done);
    a += p[0], b += p[1], c += p[2], d += p[3];
  }
  a = (a + b) + (c + d);
  uir_across_x$(a, uir_plus)
  return uir_add_in_turn(a[0], terms, done, n);
}`},

	// Adds the terms of one block, from skip up to n, to the baton. It folds all its tiles from an estimate, and only the
	// stitch waits for the baton. n is at most 8192.
	{"uir_relay_sum_x$", needs{
		"uir_chunk", "uir_folds_x$", "uir_total", "uir_relay", "uir_mark", "uir_estimate_sum_x$", "uir_await_total", "uir_next_tile_x$",
		"uir_add_at_once_x$", "uir_fold_chunks_x$", "uir_add_in_turn", "uir_stitch_x$",
	}, `
UIR_LINKAGE __attribute__((noinline)) void uir_relay_sum_x$(void *shared, int32_t block, const float *terms, int64_t skip, int64_t n,
                                                       const void *const *ahead, int64_t streams) {
  enum { TILE = uir_chunk * $ };
  struct { uir_folds_x$ folds; uir_total before, after; bool at_once; } tiles[8192 / TILE], *tile = tiles;
  uir_relay *relay = shared;
  uir_mark mark = {.total = uir_estimate_sum_x$(terms, skip, n), .blocks = block + 1};
  __atomic_store_n(&relay->estimates[block % 4].word, mark.word, __ATOMIC_RELAXED);
  if (!uir_await_total(relay, block, true, &mark)) return;

  uir_total total = {mark.total};
  for (int64_t done = skip, at, first; done < n; done = at + TILE, tile++) {
    at = uir_next_tile_x$(&first, done, n);
    tile->before = tile->after = total;
    if ((tile->at_once = at == done && uir_add_at_once_x$(&tile->after.value, terms + at))) {
      total = tile->after;
    } else if (first < $) {
      uir_fold_chunks_x$(&tile->folds, uir_add_in_turn(total.value, terms, done, at + first * uir_chunk), terms, at, first, ahead, streams);
      total.bits = tile->folds.ends[0][$ - 1];
    }
  }
  if (!uir_await_total(relay, block, false, &mark)) return;

  total.value = mark.total, tile = tiles;
  for (int64_t done = skip, at, first; done < n; done = at + TILE, tile++) {
    at = uir_next_tile_x$(&first, done, n);
    if (tile->at_once) {
      uint32_t end = total.bits + (tile->after.bits - tile->before.bits);
      if (((total.bits ^ tile->before.bits) | (end ^ total.bits)) >> 23 == 0) {
        total.bits = end;
        continue;
      }
      first = $;
    }
    total.value = uir_add_in_turn(total.value, terms, done, at + first * uir_chunk);
    uir_stitch_x$(&total.value, &tile->folds, terms + at, first);
  }
  uir_mark next = {.total = total.value, .blocks = block + 1};
  __atomic_compare_exchange_n(&relay->baton.word, &mark.word, next.word, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED);
}`},
}
