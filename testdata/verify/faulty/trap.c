// program: sum
// verdict: crashed
// says: a trap
// says: trap.c:6:
void kernel(const float *x, float *out) {
    __builtin_trap();
}
