// The launch gives a fixed size to a block that may be larger.
#include "../replay.h"

__global__ void stage(int *out) {
  extern __shared__ int tile[];
  tile[threadIdx.x] = 1;
  __syncthreads();
  out[threadIdx.x] = tile[threadIdx.x / 2];
}

int main(int, char **argv) {
  int n = atoi(argv[1]);
  if (n < 1 || n > 1024) return 2;
  int *out = device_zeros<int>(n);
#if FAULT
  stage<<<1, n, 256 * sizeof(int)>>>(out);
#else
  stage<<<1, n, n * sizeof(int)>>>(out);
#endif
  return finish(out, n);
}
