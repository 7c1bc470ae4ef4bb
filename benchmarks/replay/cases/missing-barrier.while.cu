// No barrier ends a loop whose steps come from memory, and are the same for every thread.
#include "../replay.h"

__global__ void sum_records(const int *in, const int *lengths, int *out, int end) {
  __shared__ int tile[64];
  int at = 0, sum = 1;
  while (at < end) {
    tile[threadIdx.x] = in[at * 64 + threadIdx.x];
    __syncthreads();
    sum += tile[63 - threadIdx.x];
#if !FAULT
    __syncthreads();
#endif
    at += lengths[at];
  }
  out[threadIdx.x] = sum;
}

int main() {
  const int steps[8] = {1, 3, 0, 0, 2, 0, 2, 0};
  int *lengths = device_zeros<int>(8), *out = device_zeros<int>(64);
  cudaMemcpy(lengths, steps, sizeof(steps), cudaMemcpyHostToDevice);
  sum_records<<<1, 64>>>(device_zeros<int>(8 * 64), lengths, out, 8);
  return finish(out, 64);
}
