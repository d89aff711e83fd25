// program: double_in_place
#if defined(__SSE__)
#include <xmmintrin.h>
#else
#include <arm_neon.h>
#endif

void kernel(float *x) {
    for (int i = 0; i < 64; i += 4) {
    #if defined(__SSE__)
        _mm_storeu_ps(x + i, _mm_add_ps(_mm_loadu_ps(x + i), _mm_loadu_ps(x + i)));
    #else
        vst1q_f32(x + i, vaddq_f32(vld1q_f32(x + i), vld1q_f32(x + i)));
    #endif
    }
}
