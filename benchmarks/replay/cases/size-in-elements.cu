// The copy counts elements.
#include "../replay.h"

int main() {
  const int n = 1000;
  std::vector<int> ones(n, 1);
  int *out = device_zeros<int>(n);
#if FAULT
  observe("call", cudaMemcpy(out, ones.data(), n, cudaMemcpyHostToDevice));
#else
  observe("call", cudaMemcpy(out, ones.data(), n * sizeof(int), cudaMemcpyHostToDevice));
#endif
  return finish(out, n);
}
