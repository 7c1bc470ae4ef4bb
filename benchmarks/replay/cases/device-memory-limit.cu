// Buffers of 1 GiB and 1 TiB are live together.
#include "../replay.h"

int main() {
#if FAULT
  const size_t large = 1ul << 40;
#else
  const size_t large = 1ul << 20;
#endif
  char *first, *second;
  observe("earlier_call", cudaMalloc(&first, 1ul << 30));
  observe("call", cudaMalloc(&second, large));
  return finish();
}
