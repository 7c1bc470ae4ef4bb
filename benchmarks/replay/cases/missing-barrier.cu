// A thread reads the slot of another warp straight after writing its own.
#include "../replay.h"

__global__ void mirror(int *out) {
  __shared__ int tile[64];
  tile[threadIdx.x] = out[threadIdx.x] + 1;
#if !FAULT
  __syncthreads();
#endif
  out[threadIdx.x] = tile[63 - threadIdx.x];
}

int main() {
  const int n = 64;
  int *out = device_zeros<int>(n);
  mirror<<<1, n>>>(out);
  return finish(out, n);
}
