// How TensorFlow sizes a launch. Its grids are capped, so a kernel needs a loop.
//
// Mentioned as: tensorflow/core/util/gpu_launch_config tensorflow/core/util/cuda_launch_config
// Replaces: tensorflow/core/util/gpu_launch_config.h tensorflow/core/util/cuda_launch_config.h
#pragma once
#pragma clang system_header
#include "launching.h"
#include "tensorflow.h"
#pragma clang force_cuda_host_device begin

namespace tensorflow {

inline int DivUp(int count, int unit) { return (count + unit - 1) / unit; }

struct GpuLaunchConfig {
  int virtual_thread_count = -1, thread_per_block = -1, block_count = -1;
};
struct Gpu2DLaunchConfig {
  dim3 virtual_thread_count{0, 0, 0}, thread_per_block{0, 0, 0}, block_count{0, 0, 0};
};
using Gpu3DLaunchConfig = Gpu2DLaunchConfig;

inline GpuLaunchConfig __capped(int count, int threads, int most_blocks) {
  __CUDALINT_REQUIRE(count >= 0);
  return {count, threads, min(DivUp(count, threads), most_blocks)};
}

// At most one block for each SM. Every SM holds 1,024 threads or more.
inline GpuLaunchConfig GetGpuLaunchConfig(int count, const Eigen::GpuDevice &gpu) {
  return __capped(count, min(1024, gpu.maxGpuThreadsPerBlock()), gpu.getNumGpuMultiProcessors());
}

// With a kernel, at most as many blocks as are resident at once.
template <class Kernel>
GpuLaunchConfig GetGpuLaunchConfigFixedBlockSize(int count, const Eigen::GpuDevice &gpu,
                                                 Kernel kernel, size_t shared_bytes, int threads) {
  const int per_sm = __cudalint::resident_blocks((const void *)kernel, threads, shared_bytes);
  return __capped(count, threads, per_sm * gpu.getNumGpuMultiProcessors());
}
template <class Kernel>
GpuLaunchConfig GetGpuLaunchConfig(int count, const Eigen::GpuDevice &, Kernel kernel,
                                   size_t shared_bytes, int most_threads) {
  int blocks, threads;
  cudaOccupancyMaxPotentialBlockSize(&blocks, &threads, kernel, shared_bytes, most_threads);
  return __capped(count, threads, blocks);
}

// Blocks of up to 256 threads. The number of blocks along y is rounded down.
inline Gpu2DLaunchConfig GetGpu2DLaunchConfig(int width, int height, const Eigen::GpuDevice &gpu) {
  if (width <= 0 || height <= 0) return {};
  const int room = gpu.getNumGpuMultiProcessors() * gpu.maxGpuThreadsPerMultiProcessor() / 256;
  const int wide = min(width, 256), high = 256 / wide;
  const int across = min(DivUp(width, wide), room);
  const int down = min(room / across, max(height / high, 1));
  return {dim3(width, height), dim3(wide, high), dim3(across, down)};
}

// The best block and the resident grid are each handed out to x first, then to y and to z.
template <class Kernel>
Gpu3DLaunchConfig GetGpu3DLaunchConfig(int width, int height, int depth, const Eigen::GpuDevice &,
                                       Kernel kernel, size_t shared_bytes, int most_threads) {
  if (width <= 0 || height <= 0 || depth <= 0) return {};
  int room, threads;
  cudaOccupancyMaxPotentialBlockSize(&room, &threads, kernel, shared_bytes, most_threads);
  const int wide = min(width, threads), high = min(height, threads / wide);
  const int deepest = __cudalint::target("maxThreadsDim[2]");
  const int deep = min(min(depth, deepest), threads / (wide * high));
  const int across = min(DivUp(width, wide), room);
  const int down = min(DivUp(height, high), DivUp(room, across));
  const int back = min(DivUp(depth, deep), DivUp(room, across * down));
  return {dim3(width, height, depth), dim3(wide, high, deep), dim3(across, down, back)};
}
template <class Kernel>
Gpu2DLaunchConfig GetGpu2DLaunchConfig(int width, int height, const Eigen::GpuDevice &gpu,
                                       Kernel kernel, size_t shared_bytes, int most_threads) {
  return GetGpu3DLaunchConfig(width, height, 1, gpu, kernel, shared_bytes, most_threads);
}

}  // namespace tensorflow

#pragma clang force_cuda_host_device end

#define CudaLaunchConfig GpuLaunchConfig
#define Cuda2DLaunchConfig Gpu2DLaunchConfig
#define Cuda3DLaunchConfig Gpu3DLaunchConfig
#define GetCudaLaunchConfig GetGpuLaunchConfig
#define GetCudaLaunchConfigFixedBlockSize GetGpuLaunchConfigFixedBlockSize
#define GetCuda2DLaunchConfig GetGpu2DLaunchConfig
#define GetCuda3DLaunchConfig GetGpu3DLaunchConfig
