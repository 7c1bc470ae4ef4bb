// The host reads memory from `cudaMalloc`.
#include "../replay.h"

__global__ void fill(int *out) { out[threadIdx.x] = 1; }

int main() {
  int *out;
#if FAULT
  cudaMalloc(&out, 64 * sizeof(int));
#else
  cudaMallocManaged(&out, 64 * sizeof(int));
#endif
  fill<<<1, 64>>>(out);
  return finish() || out[0] != 1;
}
