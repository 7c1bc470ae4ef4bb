// Numbered barriers, and what a block may ask of its cluster without cooperative groups.
//
// Mentioned as: __barrier_sync* __cluster_barrier_* __threadfence_cluster __clusterDim*
//   __clusterRelative* __clusterGridDimInClusters __clusterIdx __clusterSizeInBlocks
#pragma once
#pragma clang system_header
#pragma clang force_cuda_host_device begin

#define __CUDALINT_MEETS(name, ...) \
  template <class = void> void name(__VA_ARGS__) { __cudalint::barrier(__cudalint::unmodelled); }
__CUDALINT_MEETS(__barrier_sync, unsigned)
__CUDALINT_MEETS(__barrier_sync_count, unsigned, unsigned)
__CUDALINT_MEETS(__cluster_barrier_arrive)
__CUDALINT_MEETS(__cluster_barrier_arrive_relaxed)
__CUDALINT_MEETS(__cluster_barrier_wait)
void __threadfence_cluster();

unsigned __clusterDimIsSpecified(), __clusterRelativeBlockRank(), __clusterSizeInBlocks();
dim3 __clusterDim(), __clusterRelativeBlockIdx(), __clusterGridDimInClusters(), __clusterIdx();

#pragma clang force_cuda_host_device end
