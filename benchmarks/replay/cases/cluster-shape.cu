// The grid is rounded up to blocks, but not to clusters.
// only for: h100-sxm
#include "../replay.h"

__global__ void __cluster_dims__(4, 1, 1) fill(int *out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) out[i] = 1;
}

int main(int, char **argv) {
  int n = atoi(argv[1]);
  if (n < 1024) return 2;
  int *out = device_zeros<int>(n);
#if FAULT
  fill<<<(n + 255) / 256, 256>>>(out, n);
#else
  fill<<<(n + 1023) / 1024 * 4, 256>>>(out, n);
#endif
  return finish(out, n);
}
