// The grid is a setting of its own, and the kernel never looks at the count.
#include "../replay.h"

__global__ void fill(int *out, int n) {
#if FAULT
  out[blockIdx.x * blockDim.x + threadIdx.x] = 1;
#else
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) out[i] = 1;
#endif
}

int main(int, char **argv) {
  int n = atoi(argv[1]), blocks = atoi(argv[2]);
  // Of many blocks past the end, the sanitizer would name only those that happen to come first.
  if (blocks > n / 32 + 1) return 2;
  int *out = device_zeros<int>(n);
  fill<<<blocks, 32>>>(out, n);
  return finish(out, n);
}
