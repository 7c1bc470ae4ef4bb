// A 16 MiB array is on the host's stack.
#include "../replay.h"

int main() {
  const int n = 4 << 20;
#if FAULT
  int values[n];
#else
  static int values[n];
#endif
  for (int i = 0; i < n; ++i) values[i] = 1;
  int *out = device_zeros<int>(n);
  cudaMemcpy(out, values, sizeof values, cudaMemcpyHostToDevice);
  return finish(out, n);
}
