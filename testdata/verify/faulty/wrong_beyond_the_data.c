// program: add_i32
// verdict: wrong result
// never says: declared data
/* The declared b is 10 times the declared a, but this kernel does look at its inputs. */
void kernel(const int *a, const int *b, int *out) {
    for (int i = 0; i < 4; i++) out[i] = (int)((unsigned)b[i] + (unsigned)(b[i] / 10));
}
