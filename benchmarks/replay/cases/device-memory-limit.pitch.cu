// 400 MB of data, in rows of 1 B that are each padded to 512.
#include "../replay.h"

int main() {
#if FAULT
  const size_t width = 1, height = 400000000;
#else
  const size_t width = 400000000, height = 1;
#endif
  char *row, *image;
  size_t pitch;
  observe("earlier_call", cudaMallocPitch(&row, &pitch, width, 1));
  observe("call", cudaMallocPitch(&image, &pitch, width, height));
  return finish();
}
