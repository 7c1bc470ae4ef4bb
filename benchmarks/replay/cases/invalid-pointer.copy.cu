// The kernel's copy of the object frees the buffer as it ends.
#include "../replay.h"

struct Buffer {
  int *data = device_zeros<int>(256);
  ~Buffer() { cudaFree(data); }
};

#if FAULT
__global__ void fill(Buffer buffer) { buffer.data[threadIdx.x] = 1; }
#else
__global__ void fill(int *data) { data[threadIdx.x] = 1; }
#endif

int main() {
  Buffer buffer;
  int host[256];
#if FAULT
  fill<<<1, 256>>>(buffer);
#else
  fill<<<1, 256>>>(buffer.data);
#endif
  observe("call", cudaMemcpy(host, buffer.data, sizeof host, cudaMemcpyDeviceToHost));
  return finish();
}
