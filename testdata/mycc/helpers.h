typedef int int32_t;
typedef unsigned uint32_t;
#define bool _Bool
#define INF __builtin_inff()
#define NAN __builtin_nanf("")

static inline int32_t bits(float x) { return x != x ? 0x7fc00000 : (union { float f; int32_t i; }){x}.i; }
static inline float unbits(int32_t x) { return (union { int32_t i; float f; }){x}.f; }
static inline float larger(float a, float b) { return a != a || a > b || (a == b && bits(a) >= 0) ? a : b; }
static inline float clamp(float x, float low, float high) { return x < low ? low : x > high ? high : x; }
static inline int32_t integer(float x) { return x != x ? 0 : x >= 0x1p31f ? 0x7fffffff : x < -0x1p31f ? -0x7fffffff - 1 : (int32_t)x; }
static inline int32_t quotient(int32_t a, int32_t b) { return b == 0 ? -1 : b == -1 ? (int32_t)-(uint32_t)a : a / b; }
static inline int32_t rest(int32_t a, int32_t b) { return b == 0 ? a : b == -1 ? 0 : a % b; }
static inline bool rounds_up(int32_t a, int32_t b) { return b != 0 && rest(a, b) != 0 && (a < 0) != (b < 0); }

static inline float power2(float x) {
  if (x != x) return x;
  x = clamp(x, -150.0f, 128.0f);
  int n = (int)__builtin_floorf(x + 0.5f);
  float f = x - n, p = ((1.5252734e-05f * f + 0.0001540353f) * f + 0.0013333558f) * f + 0.009618129f;
  p = (((p * f + 0.05550411f) * f + 0.2402265f) * f + 0.6931472f) * f + 1.0f;
  return p * unbits((n / 2 + 127) << 23) * unbits((n - n / 2 + 127) << 23);
}

static inline float logarithm(float x) {
  if (x != x || x == INF) return x;
  if (x <= 0) return x == 0 ? -INF : NAN;
  int e = -127;
  if (x < 1.1754944e-38f) x *= 8388608.0f, e -= 23;
  float m = unbits((bits(x) & 0x7fffff) | 0x3f800000);
  e += bits(x) >> 23;
  if (m > 1.4142135f) m *= 0.5f, e++;
  float s = (m - 1.0f) * (1.0f / (m + 1.0f)), t = s * s;
  return s * ((((0.3205989f * t + 0.41219857f) * t + 0.57707804f) * t + 0.9617967f) * t + 2.88539f) + e;
}

static inline float root(float x) {
  if (x != x || x == INF || x == 0) return x;
  float y = power2(logarithm(x) * 0.5f);
  return (x * (1.0f / y) + y) * 0.5f;
}

static inline float sine(float x) {
  float k = __builtin_floorf(x * 0.15915494f + 0.5f), r = k * -0.0019353072f + (k * -6.28125f + x);
  r = r > 1.5707964f ? 3.1415927f - r : r < -1.5707964f ? -3.1415927f - r : r;
  r = clamp(r, -1.5707964f, 1.5707964f);
  float t = r * r, p = ((1.6059044e-10f * t + -2.5052108e-08f) * t + 2.7557319e-06f) * t + -0.0001984127f;
  return r * (((p * t + 0.008333334f) * t + -0.16666667f) * t + 1.0f);
}
