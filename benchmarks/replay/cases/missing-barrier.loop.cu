// No barrier ends the loop, so the next tile overwrites one that is being read.
#include "../replay.h"

__global__ void sum_tiles(const int *in, int *out, int tiles) {
  __shared__ int tile[64];
  int sum = 1;
  for (int k = 0; k < tiles; ++k) {
    tile[threadIdx.x] = in[k * 64 + threadIdx.x];
    __syncthreads();
    sum += tile[63 - threadIdx.x];
#if !FAULT
    __syncthreads();
#endif
  }
  out[threadIdx.x] = sum;
}

int main(int, char **argv) {
  int tiles = atoi(argv[1]);
  int *out = device_zeros<int>(64);
  sum_tiles<<<1, 64>>>(device_zeros<int>(tiles * 64), out, tiles);
  return finish(out, 64);
}
