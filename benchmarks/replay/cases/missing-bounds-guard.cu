// The grid is rounded up, and nothing stops the surplus threads.
#include "../replay.h"

__global__ void fill(int *out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
#if FAULT
  out[i] = 1;
#else
  if (i < n) out[i] = 1;
#endif
}

int main(int, char **argv) {
  int n = atoi(argv[1]);
  if (n < 1024) return 2;
  int *out = device_zeros<int>(n);
  // One warp to a block, as the sanitizer may stop at the first warp that errs.
  fill<<<(n + 31) / 32, 32>>>(out, n);
  return finish(out, n);
}
