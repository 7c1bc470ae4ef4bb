// The direction of a copy is the reverse of its pointers.
#include "../replay.h"

int main() {
  const int n = 64;
  std::vector<int> ones(n, 1);
  int *out = device_zeros<int>(n);
#if FAULT
  observe("call", cudaMemcpy(out, ones.data(), n * sizeof(int), cudaMemcpyDeviceToHost));
#else
  observe("call", cudaMemcpy(out, ones.data(), n * sizeof(int), cudaMemcpyHostToDevice));
#endif
  return finish(out, n);
}
