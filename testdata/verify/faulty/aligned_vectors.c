// program: muladd
// verdict: assumes alignment
// says: aligned(4)
typedef float vec __attribute__((vector_size(16)));

void kernel(const float *a, const float *b, float *out) {
    for (int i = 0; i < 64; i += 4) {
        vec product = *(const vec *)(a + i) * *(const vec *)(b + i);
        *(vec *)(out + i) = product + *(const vec *)(a + i);
    }
}
