// The grid takes its axes the other way round than the kernel.
#include "../replay.h"

__global__ void fill(int *out, int width, int height) {
  int x = blockIdx.x * 16 + threadIdx.x, y = blockIdx.y * 16 + threadIdx.y;
  if (x < width && y < height) out[y * width + x] = 1;
}

int main(int, char **argv) {
  int width = atoi(argv[1]);
  int height = atoi(argv[2]);
  int *out = device_zeros<int>(width * height);
#if FAULT
  dim3 grid((height + 15) / 16, (width + 15) / 16);
#else
  dim3 grid((width + 15) / 16, (height + 15) / 16);
#endif
  fill<<<grid, dim3(16, 16)>>>(out, width, height);
  return finish(out, width * height);
}
