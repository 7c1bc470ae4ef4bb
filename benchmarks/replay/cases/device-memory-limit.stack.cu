// A buffer and a stack that each fit an 80 GB card, but not together.
// only for: h100-sxm
#include "../replay.h"

#if FAULT
constexpr int entries = 7500;
#else
constexpr int entries = 75;
#endif

__global__ void pick(int *out, int i, int j) {
  int table[entries];
  table[i] = out[0] + 1;
  out[0] = table[j];
}

int main() {
  char *buffer;
  observe("earlier_call", cudaMalloc(&buffer, 74ul << 30));
  int *out = device_zeros<int>(1);
  pick<<<1, 1>>>(out, 5, 5);
  return finish(out, 1);
}
