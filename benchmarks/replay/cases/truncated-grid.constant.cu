// The kernel's size is in constant memory, and the grid is rounded down from it.
#include "../replay.h"

__constant__ int count;

__global__ void fill(int *out) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) out[i] = 1;
}

int main(int, char **argv) {
  int n = atoi(argv[1]);
  if (n < 256) return 2;
  int *out = device_zeros<int>(n);
  cudaMemcpyToSymbol(count, &n, sizeof n);
  fill<<<(n + (FAULT ? 0 : 255)) / 256, 256>>>(out);
  return finish(out, n);
}
