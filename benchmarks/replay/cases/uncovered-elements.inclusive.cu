// A row has one face more than it has cells, and the grid is cut from the cells.
#include "../replay.h"

__global__ void fill(int *out, int cells) {
  int x = blockIdx.x * 32 + threadIdx.x;
  if (x <= cells) out[blockIdx.y * (cells + 1) + x] = 1;
}

int main() {
  int cells = 256, *out = device_zeros<int>((cells + 1) * 8);
  fill<<<dim3((cells + (FAULT ? 31 : 32)) / 32, 8), 32>>>(out, cells);
  return finish(out, (cells + 1) * 8);
}
