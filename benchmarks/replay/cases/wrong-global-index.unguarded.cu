// Every block writes the first block's elements.
#include "../replay.h"

__global__ void fill(int *out) {
#if FAULT
  out[threadIdx.x] = 1;
#else
  out[blockIdx.x * blockDim.x + threadIdx.x] = 1;
#endif
}

int main() {
  const int n = 1024;
  int *out = device_zeros<int>(n);
  fill<<<n / 256, 256>>>(out);
  return finish(out, n);
}
