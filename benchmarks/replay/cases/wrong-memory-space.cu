// A kernel is given memory from `new`.
#include "../replay.h"

__global__ void fill(int *out) { out[threadIdx.x] = 1; }

int main() {
#if FAULT
  int *out = new int[64];
#else
  int *out;
  cudaMallocHost(&out, 64 * sizeof(int));
#endif
  fill<<<1, 64>>>(out);
  return finish();
}
