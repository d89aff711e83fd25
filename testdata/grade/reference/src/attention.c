void kernel(float *q, float *k, float *v, float *y) {
  float keys[4096], scores[4096], soft[4096];
  transpose(keys, k, 64, 64);
  matmul(scores, q, keys, 64, 64, 64);
  for (int i = 0; i < 4096; i += 4) AT(scores + i) *= 0.125f;
  softmax(soft, scores, 64);
  matmul(y, soft, v, 64, 64, 64);
}
