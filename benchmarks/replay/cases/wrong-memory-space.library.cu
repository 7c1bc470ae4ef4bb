// `memcpy` is given memory from `cudaMalloc`.
#include "../replay.h"

int main() {
  const int n = 64;
  std::vector<int> ones(n, 1);
  int *out = device_zeros<int>(n);
#if FAULT
  memcpy(out, ones.data(), n * sizeof(int));
#else
  cudaMemcpy(out, ones.data(), n * sizeof(int), cudaMemcpyHostToDevice);
#endif
  return finish(out, n);
}
