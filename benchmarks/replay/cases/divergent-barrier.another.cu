// Half of the block skips the first barrier, and meets the rest at the second.
#include "../replay.h"

__global__ void relay(int *out) {
  __shared__ int first[128], second[128];
  int t = threadIdx.x;
  if (t < 128) first[t] = 1;
#if FAULT
  if (t < 128) __syncthreads();
#else
  __syncthreads();
#endif
  if (t < 128) second[t] = first[127 - t];
  __syncthreads();
  out[t] = second[t % 128];
}

int main() {
  const int n = 256;
  int *out = device_zeros<int>(n);
  relay<<<1, n>>>(out);
  return finish(out, n);
}
