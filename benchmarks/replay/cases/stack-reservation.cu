// One thread runs, and its frame is reserved for all that could.
// only for: h100-sxm
#include "../replay.h"

#if FAULT
constexpr int entries = 130000;
#else
constexpr int entries = 130;
#endif

__global__ void pick(int *out, int i, int j) {
  int table[entries];
  table[i] = out[0] + 1;
  out[0] = table[j];
}

int main() {
  int *out = device_zeros<int>(1);
  pick<<<1, 1>>>(out, 5, 5);
  return finish(out, 1);
}
