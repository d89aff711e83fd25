// program: half
// flag: --no-rules
// flag: -fopenmp
// verdict: breaks a rule
// says: openmp.c:9: breaks a rule: OpenMP is not supported: run a loop on threads with uir_parallel_for
// never says: a call to
// never says: crashed
void kernel(float *x, float *y) {
#pragma omp parallel for
  for (int i = 0; i < 4096; i++) y[i] = x[i] * 0.5f;
}
