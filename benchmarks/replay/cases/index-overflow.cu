// An unsigned product wraps at 2^32.
#include "../replay.h"

__global__ void fill(char *image, int pitch) {
  for (int x = threadIdx.x; x < pitch; x += blockDim.x)
#if FAULT
    image[blockIdx.x * pitch + x] = 1;
#else
    image[(size_t)blockIdx.x * pitch + x] = 1;
#endif
}

int main() {
  const int rows = 65537, pitch = 65536;
  char *image = device_zeros<char>((size_t)rows * pitch);
  fill<<<rows, 256>>>(image, pitch);
  return finish(image, (size_t)rows * pitch);
}
