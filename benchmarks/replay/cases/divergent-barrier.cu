// The last block's surplus threads leave before they fill their slots.
#include "../replay.h"

__global__ void mirror(int *out, int n) {
  __shared__ int tile[256];
  int i = blockIdx.x * 256 + threadIdx.x;
#if FAULT
  if (i >= n) return;
#endif
  tile[threadIdx.x] = 1;
  __syncthreads();
  if (i < n) out[i] = tile[255 - threadIdx.x];
}

int main(int, char **argv) {
  int n = atoi(argv[1]);
  if (n < 256) return 2;
  int *out = device_zeros<int>(n);
  mirror<<<(n + 255) / 256, 256>>>(out, n);
  return finish(out, n);
}
