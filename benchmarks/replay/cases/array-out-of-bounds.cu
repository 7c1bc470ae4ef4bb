// The block may grow past the shared array.
#include "../replay.h"

#if FAULT
constexpr int slots = 256;
#else
constexpr int slots = 1024;
#endif

__global__ void stage(int *out) {
  __shared__ int tile[slots];
  tile[threadIdx.x] = 1;
  __syncthreads();
  out[threadIdx.x] = tile[threadIdx.x / 2];
}

int main(int, char **argv) {
  int n = atoi(argv[1]);
  if (n < 1 || n > 1024) return 2;
  int *out = device_zeros<int>(n);
  stage<<<1, n>>>(out);
  return finish(out, n);
}
