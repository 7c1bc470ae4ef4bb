// The launch is rejected, and the program takes it for a success.
// options: --select unchecked-launch
#include "../replay.h"

__global__ void fill(int *out) { out[threadIdx.x] = 1; }

int main() {
  int *out = device_zeros<int>(2048);
  fill<<<1, 2048>>>(out);
#if FAULT
  bool noticed = cudaDeviceSynchronize() != cudaSuccess;
#else
  bool noticed = cudaGetLastError() != cudaSuccess;
#endif
  printf("noticed=%d\n", noticed);
  return !noticed;
}
