// program: threads
// verdict: depends on the order of thread iterations
// says: any order
#include <stdint.h>

void uir_parallel_for(int32_t n, void (*body)(int32_t, void *), void *ctx);

struct buffers { const float *x; float *out; int next; };

static void body(int32_t i, void *ctx) {
    struct buffers *b = ctx;
    b->out[i] = b->x[b->next] + b->x[b->next];
    b->next++;
}

void kernel(const float *x, float *out) {
    uir_parallel_for(64, body, &(struct buffers){x, out, 0});
}
