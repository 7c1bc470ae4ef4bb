// The opt-in may be for more than the GPU has.
#include "../replay.h"

__global__ void stage(int *out) {
  extern __shared__ int tile[];
  tile[threadIdx.x] = 1;
  __syncthreads();
  out[threadIdx.x] = tile[threadIdx.x / 2];
}

int main(int, char **argv) {
  int bytes = atoi(argv[1]);
  if (bytes < 1024 || bytes > 256 * 1024) return 2;
  int *out = device_zeros<int>(256);
#if !FAULT
  bytes = min(bytes, 64 * 1024);
#endif
  cudaFuncSetAttribute(stage, cudaFuncAttributeMaxDynamicSharedMemorySize, bytes);
  cudaGetLastError();
  stage<<<1, 256, bytes>>>(out);
  return finish(out, 256);
}
