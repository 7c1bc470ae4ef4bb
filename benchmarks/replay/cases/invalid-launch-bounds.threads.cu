// The bounds name a block that is larger than any SM.
#include "../replay.h"

#if FAULT
constexpr int threads = 4096;
#else
constexpr int threads = 1024;
#endif

__global__ void __launch_bounds__(threads) fill(int *out) { out[threadIdx.x] = 1; }

int main() {
  const int n = 32;
  int *out = device_zeros<int>(n);
  fill<<<1, n>>>(out);
  return finish(out, n);
}
