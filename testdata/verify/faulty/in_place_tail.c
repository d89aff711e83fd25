// program: double_in_place
// verdict: output never written
// says: index 63
void kernel(float *x) {
    for (int i = 0; i < 63; i++) x[i] += x[i];
}
