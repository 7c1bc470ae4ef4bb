// Each kernel's frame as the driver has it, and how far free memory has fallen once it has run.
#include "../replay.h"

template <int Bytes> __global__ void pick(char *out, int i, int j) {
  char table[Bytes];
  table[i] = out[1];
  out[0] = table[j];
}

__global__ void __launch_bounds__(32) bounded(char *out, int i, int j) {
  char table[20000];
  table[i] = out[1];
  out[0] = table[j];
}

__global__ void two_arrays(char *out, int i, int j) {
  char bytes[3001];
  double reals[700];
  bytes[i] = out[1];
  reals[i] = out[2];
  out[0] = bytes[j] + reals[j];
}

template <int Count> __device__ __noinline__ int look_up(const char *in, int i, int j) {
  int table[Count];
  table[i] = in[1];
  return table[j];
}

__global__ void call_chain(char *out, int i, int j) {
  int own[500];
  own[i] = look_up<2000>(out, i, j);
  out[0] = own[j];
}

__global__ void sibling_calls(char *out, int i, int j) {
  out[0] = look_up<1000>(out, i, j) + look_up<3000>(out, j, i);
}

__global__ void constant_indices(char *out, int, int) {
  char table[50000];
  table[3] = out[1];
  out[0] = table[3];
}

template <typename Kernel> void measure(const char *name, Kernel kernel, int blocks, int threads) {
  cudaDeviceReset();
  char *out = device_zeros<char>(8);
  // This also loads the kernel, so that its code is not counted below.
  cudaFuncAttributes attributes;
  cudaFuncGetAttributes(&attributes, kernel);
  size_t before, after, total;
  cudaMemGetInfo(&before, &total);
  kernel<<<blocks, threads>>>(out, 5, 5);
  cudaDeviceSynchronize();
  cudaMemGetInfo(&after, &total);
  printf("frame_bytes %s=%zu\n", name, attributes.localSizeBytes);
  printf("drop_bytes %s=%zu\n", name, before - after);
}

#define MEASURE(kernel, blocks, threads) measure(#kernel, kernel, blocks, threads)

int main() {
  MEASURE(pick<512>, 1, 1);
  MEASURE(pick<1024>, 1, 1);
  MEASURE(pick<1100>, 1, 1);
  MEASURE(pick<4096>, 1, 1);
  MEASURE(pick<10001>, 750, 256);
  MEASURE(pick<65536>, 1, 1);
  MEASURE(pick<160000>, 8, 1024);
  MEASURE(pick<280000>, 1, 1);
  MEASURE(bounded, 1, 32);
  MEASURE(two_arrays, 1, 1);
  MEASURE(call_chain, 1, 1);
  MEASURE(sibling_calls, 1, 1);
  MEASURE(constant_indices, 1, 1);
  return 0;
}
