// The size of an allocation wraps before it is widened.
#include "../replay.h"

int main() {
  const unsigned rows = 65537, pitch = 65536;
#if FAULT
  size_t bytes = rows * pitch;
#else
  size_t bytes = (size_t)rows * pitch;
#endif
  char *image;
  cudaMalloc(&image, bytes);
  printf("bytes=%zu\n", bytes);
  observe("call", cudaMemset(image, 1, (size_t)rows * pitch));
  return finish();
}
