// program: muladd
// verdict: wrong result
// says: slot 2 (%out) index 0: got 
// says:  ulp apart; 64 of 64 elements differ
void kernel(const float *a, const float *b, float *out) {
    for (int i = 0; i < 64; i++) out[i] = a[i] * b[i] + b[i];
}
