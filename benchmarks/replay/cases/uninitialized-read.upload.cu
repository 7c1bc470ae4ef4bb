// The copy fills a quarter of what the kernel reads.
#include "../replay.h"

__global__ void pass_on(const int *in, int *out) { out[threadIdx.x] = in[threadIdx.x]; }

int main() {
  std::vector<int> ones(256, 1);
  int *in, *out = device_zeros<int>(256);
  cudaMalloc(&in, 256 * sizeof(int));
  cudaMemcpy(in, ones.data(), (FAULT ? 64 : 256) * sizeof(int), cudaMemcpyHostToDevice);
  pass_on<<<1, 256>>>(in, out);
  return finish(out, 256);
}
