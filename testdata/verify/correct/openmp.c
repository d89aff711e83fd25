// program: half
// flag: -fopenmp
// says: run on one thread: use uir_parallel_for
void kernel(float *x, float *y) {
#pragma omp parallel for
  for (int i = 0; i < 4096; i++) y[i] = x[i] * 0.5f;
}
