#include <math.h>

static float larger(float a, float b) { return a != a || a > b || (a == b && !signbit(a)) ? a : b; }

static float power2(float x) {
  if (x != x) return x;
  x = fminf(fmaxf(x, -150.0f), 128.0f);
  int n = (int)floorf(x + 0.5f);
  float f = x - n, p = ((1.5252734e-05f * f + 0.0001540353f) * f + 0.0013333558f) * f + 0.009618129f;
  p = (((p * f + 0.05550411f) * f + 0.2402265f) * f + 0.6931472f) * f + 1.0f;
  return p * ldexpf(1, n / 2) * ldexpf(1, n - n / 2);
}

// For x >= 1e-5, infinity or NaN.
static float root(float x) {
  if (!isfinite(x)) return x;
  int e;
  float m = 2 * frexpf(x, &e);
  if (m > 1.4142135f) m *= 0.5f, e++;
  float s = (m - 1.0f) * (1.0f / (m + 1.0f)), t = s * s;
  float q = (((0.3205989f * t + 0.41219857f) * t + 0.57707804f) * t + 0.9617967f) * t + 2.88539f;
  float y = power2(((e - 1) + s * q) * 0.5f);
  return (y + x * (1.0f / y)) * 0.5f;
}
