// The stride is one block, so the blocks repeat each other's work.
#include "../replay.h"

__global__ void count(int *out, int n) {
#if FAULT
  int stride = blockDim.x;
#else
  int stride = blockDim.x * gridDim.x;
#endif
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += stride) atomicAdd(&out[i], 1);
}

int main(int, char **argv) {
  int n = atoi(argv[1]);
  int *out = device_zeros<int>(n);
  count<<<128, 256>>>(out, n);
  return finish(out, n);
}
