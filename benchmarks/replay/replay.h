// What every replayed program shares. A program prints what it saw as `name=value` lines, and
// exits with 1 if anything went wrong.
#pragma once
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <vector>

static int exit_status = 0;

inline void observe(const char *name, cudaError_t status) {
  printf("%s=%s\n", name, cudaGetErrorName(status));
  fflush(stdout);
  if (status != cudaSuccess) exit_status = 1;
}

template <typename T> T *device_zeros(size_t count) {
  T *values;
  cudaMalloc(&values, count * sizeof(T));
  cudaMemset(values, 0, count * sizeof(T));
  return values;
}

// The wait comes first, to show whether it reports a rejected launch.
inline int finish() {
  observe("sync", cudaDeviceSynchronize());
  observe("last_error", cudaGetLastError());
  return exit_status;
}

// Finishes, and counts the elements that are not 1, which is what a right run leaves in each.
template <typename T> int finish(const T *device, size_t count) {
  finish();
  std::vector<T> values(count);
  cudaMemcpy(values.data(), device, count * sizeof(T), cudaMemcpyDeviceToHost);
  size_t wrong = 0;
  for (size_t i = 0; i < count; ++i)
    if (values[i] != 1 && wrong++ == 0) printf("first_wrong=%zu\nits_value=%d\n", i, (int)values[i]);
  printf("wrong=%zu\nright=%zu\n", wrong, count - wrong);
  return wrong ? 1 : exit_status;
}
