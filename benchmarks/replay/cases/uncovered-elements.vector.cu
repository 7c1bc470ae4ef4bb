// The grid is sized for four elements a thread, and each does one.
#include "../replay.h"

__global__ void fill(int *out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) out[i] = 1;
}

int main() {
  const int n = 100000;
  int *out = device_zeros<int>(n);
#if FAULT
  fill<<<(n / 4 + 255) / 256, 256>>>(out, n);
#else
  fill<<<(n + 255) / 256, 256>>>(out, n);
#endif
  return finish(out, n);
}
