// program: half
// never says: not checked
inline float halve(float v) { return v * 0.5f; }
void kernel(float *x, float *y) {
  for (int i = 0; i < 4096; i++) y[i] = halve(x[i]);
}
