// program: sum
// says: not checked: the rules on signature and recursion
void kernel(const float *x, float *out) {
    float typeof = x[0]; /* a keyword to the parser, but not in C11 */
    for (int i = 1; i < 64; i++) typeof += x[i];
    out[0] = typeof;
}
