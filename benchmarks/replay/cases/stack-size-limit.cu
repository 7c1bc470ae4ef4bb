// The limit is below the ceiling, but not there for every resident thread.
// only for: h100-sxm
#include "../replay.h"

int main() {
  size_t before, after;
  cudaDeviceGetLimit(&before, cudaLimitStackSize);
#if FAULT
  observe("call", cudaDeviceSetLimit(cudaLimitStackSize, 500 * 1024));
#else
  observe("call", cudaDeviceSetLimit(cudaLimitStackSize, 8 * 1024));
#endif
  cudaDeviceGetLimit(&after, cudaLimitStackSize);
  printf("limit_changed=%d\n", before != after);
  return finish();
}
