// program: add_i32
// verdict: undefined behaviour
// says: inline_overflow.c:4: 
inline int plus(int a, int b) { return a + b; }
inline int element(int *a, int *b, int i) { return plus(a[i], b[i]); }

void kernel(int *a, int *b, int *out) {
    int (*volatile never_inlined)(int *, int *, int) = element;
    for (int i = 0; i < 4; i++) out[i] = never_inlined(a, b, i);
}
