// The bounds ask for more threads than any SM holds.
#include "../replay.h"

#if FAULT
constexpr int blocks = 16;
#else
constexpr int blocks = 4;
#endif

__global__ void __launch_bounds__(256, blocks) fill(int *out) { out[threadIdx.x] = 1; }

int main() {
  const int n = 256;
  int *out = device_zeros<int>(n);
  fill<<<1, n>>>(out);
  return finish(out, n);
}
