// The block is capped above the kernel's bound.
#include "../replay.h"

__global__ void __launch_bounds__(128) fill(int *out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) out[i] = 1;
}

int main(int, char **argv) {
  int n = atoi(argv[1]);
  int *out = device_zeros<int>(n);
#if FAULT
  int block = min(n, 256);
#else
  int block = min(n, 128);
#endif
  fill<<<(n + block - 1) / block, block>>>(out, n);
  return finish(out, n);
}
