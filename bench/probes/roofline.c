/* The loops that measure a roofline. -D gives THREADS, VECTOR_BYTES, CHAINS, STEPS, the
   FLOATS in each thread's share of the buffer, and the PROBE to run. */
#include <stdint.h>

typedef float floats __attribute__((vector_size(VECTOR_BYTES), aligned(4)));
typedef int32_t ints __attribute__((vector_size(VECTOR_BYTES), aligned(4), may_alias));
enum { VECTORS = FLOATS * 4LL / VECTOR_BYTES };

void uir_parallel_for(int32_t n, void (*body)(int32_t, void *), void *ctx);

/* Enough independent chains to fill every pipe. The buffer holds ones, which the compiler cannot know. */
static void arithmetic(floats *share) {
    floats one = share[0], products[CHAINS], sums[CHAINS];
    _Pragma("GCC unroll 32") for (int i = 0; i < CHAINS; i++) products[i] = share[1 + i], sums[i] = share[1 + CHAINS + i];
    for (int step = 0; step < STEPS; step++) {
        _Pragma("GCC unroll 32") for (int i = 0; i < CHAINS; i++) products[i] *= one, sums[i] += one;
    }
    _Pragma("GCC unroll 32") for (int i = 0; i < CHAINS; i++) share[1 + i] = products[i], share[1 + CHAINS + i] = sums[i];
}

/* Four streams, since one alone leaves the prefetchers idle. */
static void reading(floats *share) {
    ints *words = (ints *)share, a = {0}, b = {0};
    for (long i = 0; i < VECTORS / 4; i++) {
        a |= words[i] | words[i + VECTORS / 4];
        b |= words[i + VECTORS / 2] | words[i + VECTORS / 4 * 3];
    }
    words[0] = a | b;
}

/* Reads three quarters and writes the fourth, for machines that overlap the two. */
static void streaming(floats *share) {
    ints *words = (ints *)share;
    for (long i = 0; i < VECTORS / 4; i++) words[i] = words[i + VECTORS / 4] | words[i + VECTORS / 2] | words[i + VECTORS / 4 * 3];
}

static void task(int32_t thread, void *buffer) { PROBE((floats *)buffer + (long)thread * VECTORS); }

void kernel(float *buffer) { uir_parallel_for(THREADS, task, buffer); }
