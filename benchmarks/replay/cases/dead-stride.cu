// `if` stands for `while`.
#include "../replay.h"

__global__ void fill(int *out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
#if FAULT
  if (i < n) {
#else
  while (i < n) {
#endif
    out[i] = 1;
    i += blockDim.x * gridDim.x;
  }
}

int main() {
  const int n = 33792;
  int *out = device_zeros<int>(n);
  fill<<<128, 128>>>(out, n);
  return finish(out, n);
}
