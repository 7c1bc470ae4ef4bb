// The frame fits, but takes a large share of the memory.
// only for: h100-sxm
#include "../replay.h"

#if FAULT
constexpr int entries = 16000;
#else
constexpr int entries = 160;
#endif

__global__ void pick(int *out, int i, int j) {
  int table[entries];
  table[i] = out[0] + 1;
  out[0] = table[j];
}

int main() {
  int *out = device_zeros<int>(1);
  size_t before, after, total;
  cudaMemGetInfo(&before, &total);
  pick<<<1, 1>>>(out, 5, 5);
  int status = finish(out, 1);
  cudaMemGetInfo(&after, &total);
  printf("drop_bytes=%zu\n", before - after);
  return status || before - after > total / 100;
}
