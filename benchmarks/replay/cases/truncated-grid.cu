// The integers are divided before `ceil` sees them.
#include "../replay.h"

__global__ void fill(int *out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) out[i] = 1;
}

int main(int, char **argv) {
  int n = atoi(argv[1]);
  if (n < 256) return 2;
  int *out = device_zeros<int>(n);
#if FAULT
  int blocks = ceil(n / 256);
#else
  int blocks = ceil(n / 256.0);
#endif
  fill<<<blocks, 256>>>(out, n);
  return finish(out, n);
}
