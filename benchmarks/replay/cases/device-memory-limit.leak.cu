// Each round allocates 1 GiB and frees nothing.
#include "../replay.h"

int main() {
  char *frame;
  observe("earlier_call", cudaMalloc(&frame, 1ul << 30));
  for (int round = 0; round < 1000; ++round) {
    observe("call", cudaMalloc(&frame, 1ul << 30));
#if !FAULT
    cudaFree(frame);
#endif
  }
  return finish();
}
