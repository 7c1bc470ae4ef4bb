// The allocations add up to 1 MiB, but each takes far more than its 4 B.
#include "../replay.h"

__global__ void grow(void **rows, int *out) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  rows[i] = malloc(4);
  out[i] = rows[i] != nullptr;
}

int main() {
  const int n = 1 << 18;
#if !FAULT
  cudaDeviceSetLimit(cudaLimitMallocHeapSize, 128 << 20);
#endif
  int *out = device_zeros<int>(n);
  grow<<<n / 256, 256>>>(device_zeros<void *>(n), out);
  return finish(out, n);
}
