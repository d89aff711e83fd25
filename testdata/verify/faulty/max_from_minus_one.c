// program: max_long
// verdict: wrong result
// says: a max that starts from a finite number
#include <math.h>
/* Wrong whenever every input is below -1. */
void kernel(float*x,float*y){float m=-1.0f;for(int i=0;i<65536;i++){float v=x[i]; if(v!=v||v>m||(v==m&&!signbit(v)))m=v;}y[0]=m;}
