// The grid is capped at more blocks than can be resident.
// only for: h100-sxm
#include "../replay.h"

__global__ void fill(int *out, int n) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += blockDim.x * gridDim.x) out[i] = 1;
}

int main(int, char **argv) {
  int n = atoi(argv[1]);
  int *out = device_zeros<int>(n);
  void *arguments[] = {&out, &n};
#if FAULT
  int blocks = min((n + 255) / 256, 2048);
#else
  int blocks = min((n + 255) / 256, 8);
#endif
  observe("call", cudaLaunchCooperativeKernel((void *)fill, blocks, 256, arguments, 0, 0));
  return finish(out, n);
}
