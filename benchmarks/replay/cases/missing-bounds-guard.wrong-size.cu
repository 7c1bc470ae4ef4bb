// The rows are tested against the width.
#include "../replay.h"

__global__ void fill(int *out, int width, int height) {
  int x = blockIdx.x * 16 + threadIdx.x, y = blockIdx.y * 16 + threadIdx.y;
  if (x < width && y < (FAULT ? width : height)) out[y * width + x] = 1;
}

// The analysis cannot follow an address through a mask, so no allocation is in sight.
int *from_a_pool(size_t count) { return (int *)((size_t)device_zeros<int>(count) & ~size_t(15)); }

int main(int, char **argv) {
  int width = atoi(argv[1]), height = atoi(argv[2]);
  int *out = from_a_pool(width * height);
  fill<<<dim3((width + 15) / 16, (height + 15) / 16), dim3(16, 16)>>>(out, width, height);
  return finish(out, width * height);
}
