// Four lanes at a time: the width that every x86-64 and arm64 CPU has without a -march flag.
#include <stdint.h>
#include <string.h>

#define INLINE static inline __attribute__((always_inline, unused))
#define UNROLL _Pragma("GCC unroll 8")
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define AT(p) (*(vf *)(p))
#if defined __clang__ || __GNUC__ >= 12
#define SHUFFLE __builtin_shufflevector
#else
#define SHUFFLE(a, b, ...) __builtin_shuffle(a, b, (vi){__VA_ARGS__})
#endif

typedef float vf __attribute__((vector_size(16), aligned(4), may_alias));
typedef int32_t vi __attribute__((vector_size(16), aligned(4)));

INLINE vf splat(float x) { return (vf){x, x, x, x}; }
INLINE vf pick(vi mask, vf a, vf b) { return (vf)((mask & (vi)a) | (~mask & (vi)b)); }

// Equal operands are anded, so that +0.0 beats -0.0; all ones is a NaN.
INLINE vf vmax(vf a, vf b) {
  return (vf)((((vi)a | (a < b)) & ((vi)b | (b < a))) | (a != a) | (b != b));
}

// The largest of n values, in every lane. n is a multiple of 16.
INLINE vf largest(const float *x, int n) {
  vf top[4];
  UNROLL for (int v = 0; v < 4; v++) top[v] = AT(x + 4 * v);
  for (int i = 16; i < n; i += 16)
    UNROLL for (int v = 0; v < 4; v++) top[v] = vmax(top[v], AT(x + i + 4 * v));
  vf m = vmax(vmax(top[0], top[1]), vmax(top[2], top[3]));
  m = vmax(m, SHUFFLE(m, m, 2, 3, 0, 1));
  return vmax(m, SHUFFLE(m, m, 1, 0, 3, 2));
}

INLINE vf vexp2(vf given) {
  vf x = pick(given > -150.0f, given, splat(-150.0f));
  x = pick(x < 128.0f, x, splat(128.0f));
  vi n = __builtin_convertvector(x + 0.5f, vi);
  n += __builtin_convertvector(n, vf) > x + 0.5f;
  vf f = x - __builtin_convertvector(n, vf);
  vf p = ((1.5252734e-05f * f + 0.0001540353f) * f + 0.0013333558f) * f + 0.009618129f;
  p = (((p * f + 0.05550411f) * f + 0.2402265f) * f + 0.6931472f) * f + 1.0f;
  vi h = n / 2;
  return (vf)((vi)(p * (vf)((h + 127) << 23) * (vf)((n - h + 127) << 23)) | (given != given));
}

// Loads a 4x4 block, column by column.
INLINE void columns(vf out[4], const float *x, int stride) {
  vf a = AT(x), b = AT(x + stride), c = AT(x + 2 * stride), d = AT(x + 3 * stride);
  vf ab0 = SHUFFLE(a, b, 0, 4, 1, 5), ab1 = SHUFFLE(a, b, 2, 6, 3, 7);
  vf cd0 = SHUFFLE(c, d, 0, 4, 1, 5), cd1 = SHUFFLE(c, d, 2, 6, 3, 7);
  out[0] = SHUFFLE(ab0, cd0, 0, 1, 4, 5);
  out[1] = SHUFFLE(ab0, cd0, 2, 3, 6, 7);
  out[2] = SHUFFLE(ab1, cd1, 0, 1, 4, 5);
  out[3] = SHUFFLE(ab1, cd1, 2, 3, 6, 7);
}

// The sums of four rows of n values, each in order. -0.0 is the one start that changes no bit.
INLINE vf row_sums(const float *x, int n) {
  vf sum = splat(-0.0f), c[4];
  for (int j = 0; j + 4 <= n; j += 4) {
    columns(c, x + j, n);
    sum = sum + c[0] + c[1] + c[2] + c[3];
  }
  for (int j = n - n % 4; j < n; j++) sum += (vf){x[j], x[n + j], x[2 * n + j], x[3 * n + j]};
  return sum;
}

// Each cache line of x is used whole, and fetched one strip before it is needed.
INLINE void transpose(float *y, const float *x, int rows, int cols) {
  for (int strip = 0; strip < cols; strip += 16)
    for (int i = 0; i < rows; i += 4) {
      UNROLL for (int v = 0; v < 4; v++) __builtin_prefetch(x + (i + v) * cols + MIN(strip + 16, cols - 1), 0, 2);
      UNROLL for (int b = 0; b < 16; b += 4) {
        vf c[4];
        columns(c, x + i * cols + strip + b, cols);
        UNROLL for (int v = 0; v < 4; v++) AT(y + (strip + b + v) * rows + i) = c[v];
      }
    }
}

// c = a b, in register tiles of 2 by 16. The last tile of a row may overlap the one before it.
INLINE void matmul(float *c, const float *a, const float *b, int rows, int depth, int cols) {
  for (int tile = 0; tile < cols; tile += 16)
    for (int i = 0, j = MIN(tile, cols - 16); i < rows; i += 2) {
      vf sum[8];
      UNROLL for (int t = 0; t < 8; t++) sum[t] = splat(-0.0f);
      for (int k = 0; k < depth; k++)
        UNROLL for (int t = 0; t < 8; t++) sum[t] += a[(i + t / 4) * depth + k] * AT(b + k * cols + j + t % 4 * 4);
      UNROLL for (int t = 0; t < 8; t++) AT(c + (i + t / 4) * cols + j + t % 4 * 4) = sum[t];
    }
}

// Rows of 64.
INLINE void softmax(float *y, const float *x, int rows) {
  for (int i = 0; i < rows; i += 4, x += 256, y += 256) {
    for (int r = 0; r < 256; r += 64) {
      vf top = largest(x + r, 64);
      for (int j = r; j < r + 64; j += 4) AT(y + j) = vexp2((AT(x + j) - top) * 1.442695f);
    }
    vf scale = 1.0f / row_sums(y, 64);
    for (int j = 0; j < 256; j += 4) AT(y + j) *= scale[j / 64];
  }
}

// A row of a 512x127 matrix is 32 vectors: vector v starts at column j, and the last overlaps the one before it.
#define EACH_ROW(i) for (int i = 0; i < 512 * 127; i += 127)
#define EACH_VECTOR(v, j) _Pragma("GCC unroll 32") for (int v = 0, j = 0; v < 32; v++, j = MIN(4 * v, 123))

INLINE void column_sums(vf sum[32], const float *x) {
  EACH_VECTOR(v, j) sum[v] = splat(-0.0f);
  EACH_ROW(i) EACH_VECTOR(v, j) sum[v] += AT(x + i + j);
}
