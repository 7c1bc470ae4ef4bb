// A tree that is 200 levels deep is walked on the default stack.
#include "../replay.h"

__device__ int weigh(const int2 *tree, int at) {
  return at < 0 ? 0 : 1 + weigh(tree, tree[at].x) + weigh(tree, tree[at].y);
}

__global__ void count(const int2 *tree, int nodes, int *out) { *out = weigh(tree, 0) == nodes; }

int main() {
  const int nodes = 200;
  std::vector<int2> chain(nodes);
  for (int i = 0; i < nodes; ++i) chain[i] = make_int2(i + 1 < nodes ? i + 1 : -1, -1);
  int2 *tree = device_zeros<int2>(nodes);
  cudaMemcpy(tree, chain.data(), nodes * sizeof(int2), cudaMemcpyHostToDevice);
  int *out = device_zeros<int>(1);
#if !FAULT
  cudaDeviceSetLimit(cudaLimitStackSize, 16 * 1024);
#endif
  count<<<1, 1>>>(tree, nodes, out);
  return finish(out, 1);
}
