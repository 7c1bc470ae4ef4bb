// The grid is capped, and no loop makes up for it.
#include "../replay.h"

__global__ void fill(int *out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) out[i] = 1;
}

int main(int, char **argv) {
  int n = atoi(argv[1]);
  int *out = device_zeros<int>(n);
#if FAULT
  fill<<<min((n + 255) / 256, 4096), 256>>>(out, n);
#else
  fill<<<(n + 255) / 256, 256>>>(out, n);
#endif
  return finish(out, n);
}
