// The rows go on y, and are checked against the limit of x.
#include "../replay.h"

__global__ void fill(int *out) { out[(blockIdx.x + blockIdx.y) * 32 + threadIdx.x] = 1; }

int main(int, char **argv) {
  int rows = atoi(argv[1]);
  if (rows > 1000000) return 2;
  int *out = device_zeros<int>(rows * 32);
#if FAULT
  fill<<<dim3(1, rows), 32>>>(out);
#else
  fill<<<rows, 32>>>(out);
#endif
  return finish(out, rows * 32);
}
