// program: hypot
// verdict: wrong result
// says: the cause is libm's sqrtf
#include <math.h>
void kernel(float *x, float *y) {
  for (int i = 0; i < 4096; i++) y[i] = sqrtf(x[i] * x[i] + 1.0f);
}
