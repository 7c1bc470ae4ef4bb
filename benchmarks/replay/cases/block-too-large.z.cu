// Few threads in all, but too many along z.
#include "../replay.h"

__global__ void fill(int *out) { out[threadIdx.x + threadIdx.z] = 1; }

int main() {
  const int n = 65;
  int *out = device_zeros<int>(n);
#if FAULT
  fill<<<1, dim3(1, 1, n)>>>(out);
#else
  fill<<<1, dim3(n, 1, 1)>>>(out);
#endif
  return finish(out, n);
}
