// Each launch fits the heap, but none frees what it took.
#include "../replay.h"

__global__ void step(int *out) {
  volatile int *scratch = (int *)malloc(4096);
  if (scratch) *scratch = 1;
  out[threadIdx.x] = scratch != nullptr;
#if !FAULT
  free((void *)scratch);
#endif
}

int main() {
  const int n = 64;
  int *out = device_zeros<int>(n);
  for (int round = 0; round < 100; ++round) step<<<1, n>>>(out);
  return finish(out, n);
}
