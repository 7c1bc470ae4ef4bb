// How far free memory falls for each stack limit among the arguments, which must ascend.
#include "../replay.h"

int main(int count, char **argv) {
  size_t before, after, total;
  cudaMemGetInfo(&before, &total);
  for (int i = 1; i < count; ++i) {
    cudaDeviceSetLimit(cudaLimitStackSize, atoi(argv[i]));
    cudaMemGetInfo(&after, &total);
    printf("drop_bytes %s=%zu\n", argv[i], before - after);
  }
  return finish();
}
