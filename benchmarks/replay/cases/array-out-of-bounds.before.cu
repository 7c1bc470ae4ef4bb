// The first thread reads the slot before the array.
#include "../replay.h"

__global__ void shift(int *out) {
  __shared__ int line[64];
  line[threadIdx.x] = out[threadIdx.x] + 1;
  __syncthreads();
  int t = threadIdx.x;
#if FAULT
  out[t] = line[t - 1];
#else
  out[t] = line[max(t - 1, 0)];
#endif
}

int main() {
  const int n = 64;
  int *out = device_zeros<int>(n);
  shift<<<1, n>>>(out);
  return finish(out, n);
}
