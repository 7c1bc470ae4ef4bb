// A round that is masked out skips the barrier that ends it. Every warp votes alike.
#include <cmath>

#include "../replay.h"

__global__ void sum_tiles(const int *in, const float *mask, int *out, int tiles) {
  __shared__ int tile[64];
  int lane = threadIdx.x % 32, sum = 1;
  for (int k = 0; k < tiles; ++k, mask += 32) {
    tile[threadIdx.x] = in[k * 64 + threadIdx.x];
    __syncthreads();
    sum += tile[63 - threadIdx.x];
#if !FAULT
    __syncthreads();
#endif
    if (__all_sync(~0u, isinf(mask[lane]))) continue;
    sum += in[k];
#if FAULT
    __syncthreads();
#endif
  }
  out[threadIdx.x] = sum;
}

// The first round is masked out.
int main(int, char **argv) {
  int tiles = atoi(argv[1]);
  std::vector<float> values(tiles * 32, 0.0f);
  for (int i = 0; i < 32; ++i) values[i] = -INFINITY;
  float *mask = device_zeros<float>(tiles * 32);
  cudaMemcpy(mask, values.data(), tiles * 32 * sizeof(float), cudaMemcpyHostToDevice);
  int *out = device_zeros<int>(64);
  sum_tiles<<<1, 64>>>(device_zeros<int>(tiles * 64), mask, out, tiles);
  return finish(out, 64);
}
