// program: sum
/* Also the name of a function in the C library. */
float nice(float asm_) { return asm_; }

void kernel(const float *x, float *out) {
    /* do not goto a while loop */
    float format = x[0];
    for (int done = 1; done < 64; done++) format += x[done]; // while summing
    out[0] = nice(format);
}
