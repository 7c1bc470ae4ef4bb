// `cudaMemset` is given memory from `new`.
#include "../replay.h"

int main() {
#if FAULT
  char *bytes = new char[64];
#else
  char *bytes = device_zeros<char>(64);
#endif
  observe("call", cudaMemset(bytes, 1, 64));
  return finish();
}
