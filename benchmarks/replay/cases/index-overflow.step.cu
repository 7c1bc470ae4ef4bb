// The grid is one block per element, so the `int` step wraps.
#include "../replay.h"

__global__ void fill(int *out, int n) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += blockDim.x * gridDim.x) out[i] = 1;
}

int main(int, char **argv) {
  int n = atoi(argv[1]);
  int *out = device_zeros<int>(n);
#if FAULT
  fill<<<n, 512>>>(out, n);
#else
  fill<<<min((n + 511) / 512, 4096), 512>>>(out, n);
#endif
  return finish(out, n);
}
