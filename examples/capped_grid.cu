#include <algorithm>

__global__ void scale(float *values, int count, float factor) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) values[i] *= factor;
}

void launch_scale(float *values, int count, float factor) {
  int blocks = std::min((count + 255) / 256, 4096);
  scale<<<blocks, 256>>>(values, count, factor);
}
