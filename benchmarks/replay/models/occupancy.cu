// Blocks per SM as the runtime works them out, and the most threads that really ran at once.
#include "../replay.h"

constexpr int grid_blocks = 8192;
constexpr long long stay_cycles = 2000000;

struct Census {
  int running, most;
};

// `Live` values are held in registers while the block stays on its SM.
template <int Live, int StaticBytes> __global__ void stay(Census *census, volatile float *data) {
  float held[Live];
#pragma unroll
  for (int k = 0; k < Live; ++k) held[k] = data[k];
  if (threadIdx.x == 0) {
    atomicMax(&census->most, atomicAdd(&census->running, 1) + 1);
    for (long long start = clock64(); clock64() - start < stay_cycles;) {}
    atomicSub(&census->running, 1);
  }
  if constexpr (StaticBytes > 0) {
    __shared__ volatile char tile[StaticBytes];
    tile[threadIdx.x] = 0;
  }
  __syncthreads();
#pragma unroll
  for (int k = 0; k < Live; ++k) data[k] = held[k];
}

template <int Live, int StaticBytes> void measure(int threads, int dynamic_bytes) {
  auto kernel = stay<Live, StaticBytes>;
  cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, dynamic_bytes);
  int blocks_per_sm = 0;
  cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks_per_sm, kernel, threads, dynamic_bytes);
  Census *census = device_zeros<Census>(1), seen;
  kernel<<<grid_blocks, threads, dynamic_bytes>>>(census, device_zeros<float>(Live));
  cudaMemcpy(&seen, census, sizeof seen, cudaMemcpyDeviceToHost);

  char name[80];
  snprintf(name, sizeof name, "stay<%d, %d> %d %d", Live, StaticBytes, threads, dynamic_bytes);
  printf("blocks_per_sm %s=%d\n", name, blocks_per_sm);
  printf("resident_threads %s=%d\n", name, seen.most * threads);
}

template <int Live, int StaticBytes> void measure_launches() {
  measure<Live, StaticBytes>(32, 0);
  measure<Live, StaticBytes>(64, 7000);
  measure<Live, StaticBytes>(100, 0);
  measure<Live, StaticBytes>(128, 20000);
  measure<Live, StaticBytes>(256, 57500);
  measure<Live, StaticBytes>(384, 100000);
  measure<Live, StaticBytes>(320, 0);
  measure<Live, StaticBytes>(1024, 0);
}

int main() {
  measure_launches<1, 0>();
  measure_launches<1, 12000>();
  measure_launches<30, 0>();
  measure_launches<70, 4096>();
  measure_launches<150, 0>();
  return 0;
}
