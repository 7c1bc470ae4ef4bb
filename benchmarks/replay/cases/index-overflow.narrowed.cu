// A 64-bit product is kept in an `int`.
#include "../replay.h"

__global__ void fill(char *image, long long pitch) {
#if FAULT
  int start = blockIdx.x * pitch;
#else
  long long start = blockIdx.x * pitch;
#endif
  for (int x = threadIdx.x; x < pitch; x += blockDim.x) image[start + (long long)x] = 1;
}

int main(int, char **argv) {
  int pitch = atoi(argv[1]);
  const int rows = 65536;
  char *image = device_zeros<char>((size_t)rows * pitch);
  fill<<<rows, 256>>>(image, pitch);
  return finish(image, (size_t)rows * pitch);
}
