// The check against 48 KiB forgets the static part.
#include "../replay.h"

__global__ void stage(int *out) {
  __shared__ int header[256];
  extern __shared__ char payload[];
  header[threadIdx.x] = 1;
  payload[threadIdx.x] = 1;
  __syncthreads();
  out[threadIdx.x] = header[255 - threadIdx.x] * payload[255 - threadIdx.x];
}

int main(int, char **argv) {
  int bytes = atoi(argv[1]);
  if (bytes < 256 || bytes > 48 * 1024) return 2;
  int *out = device_zeros<int>(256);
#if !FAULT
  cudaFuncSetAttribute(stage, cudaFuncAttributeMaxDynamicSharedMemorySize, 48 * 1024);
#endif
  stage<<<1, 256, bytes>>>(out);
  return finish(out, 256);
}
