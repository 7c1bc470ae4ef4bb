// The block is capped at 1,024 threads, for which the kernel has too many registers.
// options: --nvcc
#include "../replay.h"

__global__ void moments(const double *in, int *out, int n, int rows) {
  double sum[49] = {}, product = 1;
  for (int row = 0; row < rows; ++row, in += 14)
#pragma unroll
    for (int k = 0; k < 49; ++k) sum[k] += in[k / 7] * in[7 + k % 7];
#pragma unroll
  for (int k = 0; k < 49; ++k) product *= 1 + sum[k];
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) out[i] = product;
}

int main(int, char **argv) {
  int n = atoi(argv[1]);
  double *in = device_zeros<double>(4 * 14);
  int *out = device_zeros<int>(n);
#if FAULT
  int block = min(n, 1024);
#else
  int block = min(n, 256);
#endif
  moments<<<(n + block - 1) / block, block>>>(in, out, n, 4);
  return finish(out, n);
}
