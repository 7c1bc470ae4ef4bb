// The runtime's calls for several GPUs, and its less common questions and hints.
//
// Mentioned as: cudaMemcpyPeer* cudaDeviceCanAccessPeer cudaDeviceEnablePeerAccess
//   cudaDeviceDisablePeerAccess cudaRuntimeGetVersion cudaDriverGetVersion cudaMemset2DAsync
//   cudaMemAdvise cudaDeviceGetStreamPriorityRange
#pragma once
#pragma clang system_header
#pragma clang force_cuda_host_device begin

__CUDALINT_ANSWERS(cudaDeviceCanAccessPeer)
__CUDALINT_SUCCEEDS(cudaDeviceEnablePeerAccess)
__CUDALINT_SUCCEEDS(cudaDeviceDisablePeerAccess)
inline cudaError_t cudaMemcpyPeer(void *to, int, const void *from, int, size_t bytes) {
  return cudaMemcpy(to, from, bytes, cudaMemcpyDefault);
}
inline cudaError_t cudaMemcpyPeerAsync(void *to, int, const void *from, int, size_t bytes,
                                       cudaStream_t = 0) {
  return cudaMemcpy(to, from, bytes, cudaMemcpyDefault);
}

__CUDALINT_ANSWERS(cudaRuntimeGetVersion)
__CUDALINT_ANSWERS(cudaDriverGetVersion)
inline cudaError_t cudaDeviceGetStreamPriorityRange(int *least, int *greatest) {
  if (least) *least = __cudalint::opaque<int>();
  if (greatest) *greatest = __cudalint::opaque<int>();
  return cudaSuccess;
}

enum cudaMemoryAdvise {
  cudaMemAdviseSetReadMostly = 1,
  cudaMemAdviseUnsetReadMostly,
  cudaMemAdviseSetPreferredLocation,
  cudaMemAdviseUnsetPreferredLocation,
  cudaMemAdviseSetAccessedBy,
  cudaMemAdviseUnsetAccessedBy,
};
__CUDALINT_SUCCEEDS(cudaMemAdvise)
cudaError_t cudaMemset2DAsync(void *to, size_t, int, size_t, size_t, cudaStream_t = 0);

#pragma clang force_cuda_host_device end
