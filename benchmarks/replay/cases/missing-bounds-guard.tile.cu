// The loads of a tile are guarded, and its stores are not.
#include "../replay.h"

__global__ void copy_tiles(const int *in, int *out, int n) {
  __shared__ int tile[128];
  for (int k = threadIdx.x; k < 128; k += 32)
    tile[k] = blockIdx.x * 128 + k < n ? in[blockIdx.x * 128 + k] : 0;
  __syncthreads();
  for (int k = threadIdx.x; k < 128; k += 32)
    if (FAULT || blockIdx.x * 128 + k < n) out[blockIdx.x * 128 + k] = tile[127 - k] + 1;
}

// The analysis cannot follow an address through a mask, so no allocation is in sight.
int *from_a_pool(size_t count) { return (int *)((size_t)device_zeros<int>(count) & ~size_t(15)); }

int main(int, char **argv) {
  int n = atoi(argv[1]), *out = from_a_pool(n);
  copy_tiles<<<(n + 127) / 128, 32>>>(from_a_pool(n), out, n);
  return finish(out, n);
}
