/* What a compiler admits to is refused while it compiles, which needs no loading. */
#if defined __clang__ ? __clang_major__ < OLDEST_CLANG : __GNUC__ < OLDEST_GCC
#error UIR_TOO_OLD
#elif __FLT_EVAL_METHOD__ != 0 && __FLT_EVAL_METHOD__ != 16 /* 16 concerns _Float16 alone */
#error UIR_EXCESS_PRECISION
#elif defined __FAST_MATH__ || __FINITE_MATH_ONLY__ || defined __GCC_IEC_559 && __GCC_IEC_559 == 0
#error UIR_NOT_IEEE
#endif

/* The compiler cannot know the value that this returns, nor merge the operation that made it with the next. */
static inline float hidden(float x) {
  volatile float kept = x;
  return kept;
}

static inline unsigned bits(float x) {
  union { float value; unsigned bits; } both = {hidden(x)};
  return both.bits;
}

/* Each expression invites one shortcut. The result numbers the first that was taken, as the list in ccprobe.go does. */
int uir_probe(void) {
  float x = hidden(1.0f + 0x1p-12f), nan = hidden(__builtin_nanf("")), infinity = hidden(__builtin_inff());
  if (bits((x + 0x1p30f) - 0x1p30f) != 0) return 1;
  if (bits(x * x - 1.0f) != bits(0x1p-11f)) return 2;
  if (bits(hidden(5.0f) / 3.0f) != 0x3fd55555) return 3;
  if (bits(hidden(-0.0f) + 0.0f) != 0) return 4;
  if (nan == nan || bits(nan - nan) == 0 || infinity != __builtin_inff()) return 5;
  if (sizeof 0.1 != sizeof(double)) return 6;
  return 0;
}
