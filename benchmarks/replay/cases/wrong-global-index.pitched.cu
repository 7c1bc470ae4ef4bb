// The kernel lays the rows side by side, and the copy takes them from where the pitch says.
#include "../replay.h"

__global__ void fill(int *rows, int apart) { rows[threadIdx.y * apart + threadIdx.x] = 1; }

int main() {
  int *rows, *out = device_zeros<int>(32 * 8);
  size_t pitch, width = 32 * sizeof(int);
  cudaMallocPitch(&rows, &pitch, width, 8);
  cudaMemset(rows, 0, pitch * 8);
  fill<<<1, dim3(32, 8)>>>(rows, FAULT ? 32 : pitch / sizeof(int));
  cudaMemcpy2D(out, width, rows, pitch, width, 8, cudaMemcpyDeviceToDevice);
  return finish(out, 32 * 8);
}
