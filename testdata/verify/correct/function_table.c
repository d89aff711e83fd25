// program: muladd
static float times(float a, float b) { return a * b; }
static float plus(float a, float b) { return a + b; }
static float (*const steps[])(float, float) = {times, plus};

void kernel(const float *a, const float *b, float *out) {
    for (int i = 0; i < 64; i++) out[i] = steps[1](steps[0](a[i], b[i]), a[i]);
}
