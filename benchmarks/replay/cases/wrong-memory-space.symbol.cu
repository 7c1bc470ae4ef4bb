// A `__device__` array is named as an argument, which passes the host's shadow of it.
#include "../replay.h"

__device__ int table[64];

__global__ void fill(int *out) { out[threadIdx.x] = 1; }

int main() {
#if FAULT
  fill<<<1, 64>>>(table);
#else
  int *out;
  cudaGetSymbolAddress((void **)&out, table);
  fill<<<1, 64>>>(out);
#endif
  return finish();
}
