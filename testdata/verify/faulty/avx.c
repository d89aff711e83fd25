// program: half
// only on: amd64
// verdict: does not compile
// says: pass --cflags=-march=native
#include <immintrin.h>
void kernel(float *x, float *y) {
  for (int i = 0; i < 4096; i += 8)
    _mm256_storeu_ps(y + i, _mm256_mul_ps(_mm256_loadu_ps(x + i), _mm256_set1_ps(0.5f)));
}
