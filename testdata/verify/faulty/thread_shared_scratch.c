// program: threads
// verdict: depends on the order of thread iterations
// says: its own scratch
#include <stdint.h>

void uir_parallel_for(int32_t n, void (*body)(int32_t, void *), void *ctx);

struct buffers { const float *x; float *out; };

static float scratch[64];

static void body(int32_t i, void *ctx) {
    struct buffers *b = ctx;
    scratch[0] = b->x[i];
    b->out[i] = scratch[0] + scratch[0];
}

void kernel(const float *x, float *out) {
    uir_parallel_for(64, body, &(struct buffers){x, out});
}
