// Each thread keeps 4 KiB of the default heap.
#include "../replay.h"

__global__ void grow(void **rows, int *out) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  rows[i] = malloc(4096);
  out[i] = rows[i] != nullptr;
}

int main() {
  const int n = 4096;
#if !FAULT
  cudaDeviceSetLimit(cudaLimitMallocHeapSize, 64 << 20);
#endif
  int *out = device_zeros<int>(n);
  grow<<<n / 256, 256>>>(device_zeros<void *>(n), out);
  return finish(out, n);
}
