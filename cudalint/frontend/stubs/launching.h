// Launching through the runtime's functions, kernel attributes, and occupancy.
//
// Mentioned as: cudaLaunchKernel cudaLaunchKernelEx cudaLaunchKernelExC cudaLaunchConfig_t
//   cudaLaunchCooperativeKernel cudaLaunchAttribute cudaFuncSetAttribute cudaFuncGetAttributes
//   cudaFuncAttributes cudaFuncSetCacheConfig cudaDeviceSetCacheConfig
//   cudaFuncSetSharedMemConfig cudaDeviceSetSharedMemConfig
//   cudaOccupancyMaxPotentialBlockSize cudaOccupancyMaxActiveBlocksPerMultiprocessor
//   cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags cudaGridDependencySynchronize
//   cudaTriggerProgrammaticLaunchCompletion
#pragma once
#pragma clang system_header
#pragma clang force_cuda_host_device begin

enum cudaFuncAttribute {
  cudaFuncAttributeMaxDynamicSharedMemorySize = 8,
  cudaFuncAttributePreferredSharedMemoryCarveout = 9,
  cudaFuncAttributeClusterDimMustBeSet = 10,
  cudaFuncAttributeRequiredClusterWidth = 11,
  cudaFuncAttributeRequiredClusterHeight = 12,
  cudaFuncAttributeRequiredClusterDepth = 13,
  cudaFuncAttributeNonPortableClusterSizeAllowed = 14,
  cudaFuncAttributeClusterSchedulingPolicyPreference = 15,
  cudaFuncAttributeMax = 16,
};
enum cudaSharedCarveout {
  cudaSharedmemCarveoutDefault = -1,
  cudaSharedmemCarveoutMaxL1 = 0,
  cudaSharedmemCarveoutMaxShared = 100,
};
enum cudaFuncCache {
  cudaFuncCachePreferNone,
  cudaFuncCachePreferShared,
  cudaFuncCachePreferL1,
  cudaFuncCachePreferEqual,
};
enum cudaSharedMemConfig {
  cudaSharedMemBankSizeDefault,
  cudaSharedMemBankSizeFourByte,
  cudaSharedMemBankSizeEightByte,
};
struct cudaFuncAttributes {
  size_t sharedSizeBytes, constSizeBytes, localSizeBytes;
  int maxThreadsPerBlock, numRegs, ptxVersion, binaryVersion, maxDynamicSharedSizeBytes;
};

__CUDALINT_ANSWERS(cudaFuncGetAttributes)
__CUDALINT_SUCCEEDS(cudaFuncSetCacheConfig)
__CUDALINT_SUCCEEDS(cudaDeviceSetCacheConfig)
__CUDALINT_SUCCEEDS(cudaFuncSetSharedMemConfig)
__CUDALINT_SUCCEEDS(cudaDeviceSetSharedMemConfig)
void cudaGridDependencySynchronize(), cudaTriggerProgrammaticLaunchCompletion();

template <class Kernel>
cudaError_t cudaFuncSetAttribute(Kernel *kernel, cudaFuncAttribute attribute, int value) {
  if (!__cudalint::is_constant(attribute)) value = __cudalint::opaque<int>();
  if (attribute == cudaFuncAttributeMaxDynamicSharedMemorySize)
    __cudalint::allow_dynamic_shared((const void *)kernel, value);
  if (attribute == cudaFuncAttributeNonPortableClusterSizeAllowed)
    __cudalint::allow_large_clusters(value);
  return __cudalint::opaque<cudaError_t>();
}

template <class Kernel>
cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, Kernel kernel, int threads,
                                                          size_t shared_bytes, unsigned flags = 0) {
  *blocks = __cudalint::resident_blocks((const void *)kernel, threads, shared_bytes);
  return cudaSuccess;
}
#define cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags \
  cudaOccupancyMaxActiveBlocksPerMultiprocessor

template <class Kernel>
cudaError_t cudaOccupancyMaxPotentialBlockSize(int *blocks, int *threads, Kernel kernel,
                                               size_t shared_bytes = 0, int limit = 0) {
  *threads = __cudalint::best_block_threads((const void *)kernel, shared_bytes, limit);
  *blocks = __cudalint::resident_blocks((const void *)kernel, *threads, shared_bytes) *
            int(__cudalint::target("multiProcessorCount"));
  return cudaSuccess;
}

#define __CUDALINT_LAUNCHES(name, cooperative)                                               \
  template <class Kernel>                                                                    \
  cudaError_t name(Kernel *kernel, dim3 grid, dim3 block, void **arguments,                  \
                   size_t shared_bytes = 0, cudaStream_t stream = 0) {                       \
    __cudalint::launch((const void *)kernel, {grid.x, grid.y, grid.z},                       \
                       {block.x, block.y, block.z}, shared_bytes, arguments, cooperative,    \
                       {1, 1, 1}, stream);                                                   \
    return cudaSuccess;                                                                      \
  }
__CUDALINT_LAUNCHES(cudaLaunchKernel, false)
__CUDALINT_LAUNCHES(cudaLaunchCooperativeKernel, true)

enum cudaLaunchAttributeID {
  cudaLaunchAttributeIgnore = 0,
  cudaLaunchAttributeAccessPolicyWindow = 1,
  cudaLaunchAttributeCooperative = 2,
  cudaLaunchAttributeSynchronizationPolicy = 3,
  cudaLaunchAttributeClusterDimension = 4,
  cudaLaunchAttributeClusterSchedulingPolicyPreference = 5,
  cudaLaunchAttributeProgrammaticStreamSerialization = 6,
  cudaLaunchAttributeProgrammaticEvent = 7,
  cudaLaunchAttributePriority = 8,
  cudaLaunchAttributeMemSyncDomainMap = 9,
  cudaLaunchAttributeMemSyncDomain = 10,
  cudaLaunchAttributePreferredClusterDimension = 11,
  cudaLaunchAttributeLaunchCompletionEvent = 12,
  cudaLaunchAttributeDeviceUpdatableKernelNode = 13,
  cudaLaunchAttributePreferredSharedMemoryCarveout = 14,
};
struct cudaLaunchAttributeValue {
  __cudalint::extent clusterDim, preferredClusterDim;
  int cooperative, programmaticStreamSerializationAllowed, priority;
  unsigned sharedMemCarveout;
};
struct cudaLaunchAttribute {
  cudaLaunchAttributeID id;
  cudaLaunchAttributeValue val;
};
struct cudaLaunchConfig_st {
  dim3 gridDim, blockDim;
  size_t dynamicSmemBytes;
  cudaStream_t stream;
  cudaLaunchAttribute *attrs;
  unsigned numAttrs;
};
using cudaLaunchConfig_t = cudaLaunchConfig_st;

inline cudaError_t cudaLaunchKernelExC(const cudaLaunchConfig_t *config, const void *kernel,
                                       void **arguments) {
  __cudalint::extent cluster = {1, 1, 1};
  bool cooperative = false;
  for (unsigned i = 0; i < config->numAttrs; ++i) {
    const cudaLaunchAttribute &attribute = config->attrs[i];
    if (attribute.id == cudaLaunchAttributeClusterDimension) cluster = attribute.val.clusterDim;
    if (attribute.id == cudaLaunchAttributeCooperative) cooperative = attribute.val.cooperative;
  }
  const dim3 grid = config->gridDim, block = config->blockDim;
  __cudalint::launch(kernel, {grid.x, grid.y, grid.z}, {block.x, block.y, block.z},
                     config->dynamicSmemBytes, arguments, cooperative, cluster, config->stream);
  return cudaSuccess;
}

template <class... Parameters>
cudaError_t cudaLaunchKernelEx(const cudaLaunchConfig_t *config, void (*kernel)(Parameters...),
                               __cudalint::same<Parameters>... arguments) {
  void *addresses[] = {(void *)&arguments..., nullptr};
  return cudaLaunchKernelExC(config, (const void *)kernel, addresses);
}

#pragma clang force_cuda_host_device end
