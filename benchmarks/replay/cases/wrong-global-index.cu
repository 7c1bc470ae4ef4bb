// The index ignores the block.
#include "../replay.h"

__global__ void fill(int *out, int n) {
#if FAULT
  int i = threadIdx.x;
#else
  int i = blockIdx.x * blockDim.x + threadIdx.x;
#endif
  if (i < n) out[i] = 1;
}

int main(int, char **argv) {
  int n = atoi(argv[1]);
  int *out = device_zeros<int>(n);
  fill<<<(n + 255) / 256, 256>>>(out, n);
  return finish(out, n);
}
