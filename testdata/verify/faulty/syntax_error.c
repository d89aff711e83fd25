// program: sum
// verdict: does not compile
// says: syntax_error.c:6:
// says: error
void kernel(const float *x, float *out) {
    out[0] = x[0] +;
}
