// program: threads
#include <stdint.h>

void uir_parallel_for(int32_t n, void (*body)(int32_t, void *), void *ctx);

struct buffers { const float *x; float *out; };

static float scratch[64];

static void body(int32_t i, void *ctx) {
    struct buffers *b = ctx;
    scratch[i] = b->x[i];
    b->out[i] = scratch[i] + scratch[i];
}

void kernel(const float *x, float *out) {
    uir_parallel_for(64, body, &(struct buffers){x, out});
}
