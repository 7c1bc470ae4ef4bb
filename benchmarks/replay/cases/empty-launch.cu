// The grid rounds down to no blocks.
#include "../replay.h"

__global__ void fill(int *out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) out[i] = 1;
}

int main() {
  const int n = 100;
  int *out = device_zeros<int>(n);
#if FAULT
  fill<<<n / 256, 256>>>(out, n);
#else
  fill<<<(n + 255) / 256, 256>>>(out, n);
#endif
  return finish(out, n);
}
