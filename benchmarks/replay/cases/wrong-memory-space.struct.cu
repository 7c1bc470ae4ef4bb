// A struct is copied to the device, but not the array that it points to.
#include "../replay.h"

struct List {
  int *items;
};

__global__ void fill(List *list) { list->items[threadIdx.x] = 1; }

int main() {
  List list, *copy;
  cudaMalloc(&copy, sizeof list);
#if FAULT
  list.items = new int[64];
#else
  list.items = device_zeros<int>(64);
#endif
  cudaMemcpy(copy, &list, sizeof list, cudaMemcpyHostToDevice);
  fill<<<1, 64>>>(copy);
  return finish();
}
