// The number of blocks that keep 64 KiB of the heap is an input.
// options: --strict
#include "../replay.h"

__global__ void grow(void **rows, int *out) {
  rows[blockIdx.x] = malloc(65536);
  out[blockIdx.x] = rows[blockIdx.x] != nullptr;
}

int main(int, char **argv) {
  int n = atoi(argv[1]);
  if (n < 1 || n > 1024) return 2;
#if !FAULT
  cudaDeviceSetLimit(cudaLimitMallocHeapSize, 128 << 20);
#endif
  int *out = device_zeros<int>(n);
  grow<<<n, 1>>>(device_zeros<void *>(n), out);
  return finish(out, n);
}
