// A `return` for one element drops the thread's later ones.
#include "../replay.h"

__global__ void fill(int *out, int n) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += blockDim.x * gridDim.x) {
    if (i % 7 == 0) {
      out[i] = 1;
#if FAULT
      return;
#else
      continue;
#endif
    }
    out[i] += 1;
  }
}

int main(int, char **argv) {
  int n = atoi(argv[1]);
  int *out = device_zeros<int>(n);
  fill<<<min((n + 255) / 256, 512), 256>>>(out, n);
  return finish(out, n);
}
