// program: rotate
// verdict: wrong result
// says: the cause is an inverse permutation
// says: at: %rotated[0, 0, 1], whose shape is [3 2 4]
// says: moved: this value belongs at %rotated[1, 0, 0], and comes from %x[0, 1, 0] of the input in slot 0, in place of %x[1, 0, 0]
void kernel(const float *x, float *out) {
    for (int i = 0; i < 3; i++)
        for (int j = 0; j < 2; j++)
            for (int k = 0; k < 4; k++) out[8 * i + 4 * j + k] = x[i + 6 * j + 2 * k];
}
