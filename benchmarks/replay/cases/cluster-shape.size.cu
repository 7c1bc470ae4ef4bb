// A cluster of 16 blocks needs an opt-in.
// only for: h100-sxm
#include "../replay.h"

__global__ void __cluster_dims__(16, 1, 1) fill(int *out) { out[blockIdx.x] = 1; }

int main() {
  const int n = 16;
  int *out = device_zeros<int>(n);
#if !FAULT
  cudaFuncSetAttribute(fill, cudaFuncAttributeNonPortableClusterSizeAllowed, 1);
#endif
  fill<<<n, 1>>>(out);
  return finish(out, n);
}
