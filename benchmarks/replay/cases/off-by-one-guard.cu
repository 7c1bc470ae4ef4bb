// The guard admits element `n` of `n`.
#include "../replay.h"

__global__ void fill(int *out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
#if FAULT
  if (i > n) return;
#else
  if (i >= n) return;
#endif
  out[i] = 1;
}

int main(int, char **argv) {
  int n = atoi(argv[1]);
  if (n < 1024) return 2;
  int *out = device_zeros<int>(n);
  fill<<<(n + 255) / 256, 256>>>(out, n);
  return finish(out, n);
}
