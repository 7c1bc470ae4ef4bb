// The values are of a class type, which is read and written through its operators.
#include <cuda_fp16.h>

#include "../replay.h"

__global__ void mirror(const __half *in, int *out) {
  __shared__ __half tile[64];
  tile[threadIdx.x] = in[threadIdx.x] + __float2half(1.0f);
#if !FAULT
  __syncthreads();
#endif
  out[threadIdx.x] = __half2float(tile[63 - threadIdx.x]);
}

int main() {
  int *out = device_zeros<int>(64);
  mirror<<<1, 64>>>(device_zeros<__half>(64), out);
  return finish(out, 64);
}
