// program: positive
void kernel(const float *x, _Bool *out) {
    for (const float *end = x + 40; x != end;) *out++ = *x++ > 0.0f;
}
