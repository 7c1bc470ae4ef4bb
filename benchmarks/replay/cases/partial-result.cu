// Each lane divides by what a reduction has left it, and only the first has the total.
#include "../replay.h"

__global__ void share(int *out) {
  int own = out[threadIdx.x] + 1, sum = threadIdx.x + own;
  for (int d = 16; d > 0; d /= 2) sum += __shfl_down_sync(0xffffffff, sum, d);
#if !FAULT
  sum = __shfl_sync(0xffffffff, sum, 0);
#endif
  out[threadIdx.x] = own * 528 / sum;
}

int main() {
  int *out = device_zeros<int>(32);
  share<<<1, 32>>>(out);
  return finish(out, 32);
}
