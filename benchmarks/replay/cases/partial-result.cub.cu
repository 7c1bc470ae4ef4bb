// Every thread goes on with the result of CUB's reduction, which only thread 0 has.
#include <cub/cub.cuh>

#include "../replay.h"

__global__ void share(int *out) {
  __shared__ cub::BlockReduce<int, 128>::TempStorage storage;
  int own = out[threadIdx.x] + 1, sum = cub::BlockReduce<int, 128>(storage).Sum(own);
#if !FAULT
  __shared__ int total;
  if (threadIdx.x == 0) total = sum;
  __syncthreads();
  sum = total;
#endif
  out[threadIdx.x] = own * sum / 128;
}

int main() {
  int *out = device_zeros<int>(128);
  share<<<1, 128>>>(out);
  return finish(out, 128);
}
