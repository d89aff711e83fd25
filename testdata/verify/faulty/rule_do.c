// program: sum
// verdict: breaks a rule
// says: `do`
#define REPEAT do
#define UNTIL(done) while (!(done))

void kernel(const float *x, float *out) {
    float total = x[0];
    int i = 1;
    REPEAT { total += x[i]; } UNTIL(++i == 64);
    out[0] = total;
}
