// The block is 16 threads, not 16 by 16.
#include "../replay.h"

__global__ void fill(int *out) { out[threadIdx.y * 16 + threadIdx.x] = 1; }

int main() {
  const int n = 256;
  int *out = device_zeros<int>(n);
#if FAULT
  dim3 block = (16, 16);
#else
  dim3 block(16, 16);
#endif
  printf("block=%u, %u, %u\n", block.x, block.y, block.z);
  fill<<<1, block>>>(out);
  return finish(out, n);
}
