// program: half
// flag: --no-rules
// flag: -fopenmp
// verdict: breaks a rule
// says: openmp_runtime.c:12: breaks a rule: OpenMP is not supported: run a loop on threads with uir_parallel_for
// never says: a call to
// never says: crashed
int omp_get_thread_num(void), omp_get_num_threads(void);

void kernel(float *x, float *y) {
#pragma omp parallel
    for (int i = omp_get_thread_num(); i < 4096; i += omp_get_num_threads()) y[i] = x[i] * 0.5f;
}
