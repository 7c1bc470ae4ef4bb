// The stride is twice the number of threads.
#include "../replay.h"

__global__ void fill(int *out, int n) {
#if FAULT
  int stride = 2 * blockDim.x * gridDim.x;
#else
  int stride = blockDim.x * gridDim.x;
#endif
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += stride) out[i] = 1;
}

int main() {
  const int n = 100000;
  int *out = device_zeros<int>(n);
  fill<<<128, 256>>>(out, n);
  return finish(out, n);
}
