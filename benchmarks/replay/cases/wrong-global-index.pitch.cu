// The rows of the left matrix are taken to be as long as those of the result.
#include "../replay.h"

__global__ void check_rows(const int *a, int *out, int m, int n, int depth) {
  int column = blockIdx.x * 16 + threadIdx.x, row = blockIdx.y * 16 + threadIdx.y;
  if (row >= m || column >= n) return;
  int is_right = 1;
  for (int k = 0; k < depth; ++k) is_right &= a[row * (FAULT ? n : depth) + k] == row;
  out[row * n + column] = is_right;
}

// The analysis cannot follow an address through a mask, so no allocation is in sight.
int *from_a_pool(size_t count) { return (int *)((size_t)device_zeros<int>(count) & ~size_t(15)); }

int main(int, char **argv) {
  int m = atoi(argv[1]), n = atoi(argv[2]), depth = atoi(argv[3]);
  if (m < 2) return 2;
  std::vector<int> rows(m * depth);
  for (int i = 0; i < m * depth; ++i) rows[i] = i / depth;
  int *a = from_a_pool(rows.size()), *out = device_zeros<int>(m * n);
  cudaMemcpy(a, rows.data(), rows.size() * sizeof(int), cudaMemcpyHostToDevice);
  check_rows<<<dim3((n + 15) / 16, (m + 15) / 16), dim3(16, 16)>>>(a, out, m, n, depth);
  return finish(out, m * n);
}
