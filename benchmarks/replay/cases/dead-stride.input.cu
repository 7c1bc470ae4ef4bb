// `if` stands for `while`, and the size is an input.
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

int main(int, char **argv) {
  int n = atoi(argv[1]);
  int *out = device_zeros<int>(n);
  fill<<<96, 192>>>(out, n);
  return finish(out, n);
}
