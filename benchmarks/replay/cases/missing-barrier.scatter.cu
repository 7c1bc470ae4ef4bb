// A table is cleared, and at once scattered into at an index that is computed in floats.
#include "../replay.h"

__global__ void mark_bins(const float *samples, int *out) {
  __shared__ int table[64];
  table[threadIdx.x] = 0;
#if !FAULT
  __syncthreads();
#endif
  int bin = (int)(samples[threadIdx.x] * 64.0f);
  table[bin] = 1;
  __syncthreads();
  out[threadIdx.x] = table[threadIdx.x];
}

// Each sample falls into a bin of its own, which the other warp clears.
int main() {
  std::vector<float> values(64);
  for (int i = 0; i < 64; ++i) values[i] = ((i + 32) % 64 + 0.5f) / 64;
  float *samples = device_zeros<float>(64);
  cudaMemcpy(samples, values.data(), 64 * sizeof(float), cudaMemcpyHostToDevice);
  int *out = device_zeros<int>(64);
  mark_bins<<<1, 64>>>(samples, out);
  return finish(out, 64);
}
