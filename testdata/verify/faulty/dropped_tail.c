// program: tail
// verdict: wrong result
// says: index 112
// says: wrong: elements from 112 on
// says: each wrong element is 0.0
// never says: declared data
// never says: precomputed
static float t[127];
void kernel(float *x,float *y){for(int i=0;i<112;i++)t[i]=x[i]*x[i];for(int i=0;i<127;i++)y[i]=t[i];}
