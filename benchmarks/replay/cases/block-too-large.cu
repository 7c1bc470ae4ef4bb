// The block is capped too loosely.
#include "../replay.h"

__global__ void fill(int *out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) out[i] = 1;
}

int main(int, char **argv) {
  int n = atoi(argv[1]);
  int *out = device_zeros<int>(n);
#if FAULT
  int block = min(n, 2048);
#else
  int block = min(n, 1024);
#endif
  fill<<<(n + block - 1) / block, block>>>(out, n);
  return finish(out, n);
}
