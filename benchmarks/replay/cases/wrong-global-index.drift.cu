// The pointer is moved inside a stride loop, so a thread's offsets add up.
#include "../replay.h"

__global__ void check_pairs(const int *pairs, int *out, int n) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) {
#if FAULT
    pairs += 2 * i;
    out[i] = pairs[0] == i;
#else
    const int *pair = pairs + 2 * i;
    out[i] = pair[0] == i;
#endif
  }
}

// The room to spare keeps the stray reads within the buffer.
int main(int, char **argv) {
  int n = atoi(argv[1]);
  std::vector<int> values(16 * (size_t)n);
  for (size_t i = 0; i < values.size(); ++i) values[i] = i / 2;
  int *pairs = device_zeros<int>(16 * (size_t)n), *out = device_zeros<int>(n);
  cudaMemcpy(pairs, values.data(), values.size() * sizeof(int), cudaMemcpyHostToDevice);
  check_pairs<<<4, 64>>>(pairs, out, n);
  return finish(out, n);
}
