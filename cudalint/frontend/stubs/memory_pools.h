// Allocation from one of the runtime's memory pools.
//
// Mentioned as: cudaMemPool_t cudaMallocFromPoolAsync
#pragma once
#pragma clang system_header
#pragma clang force_cuda_host_device begin

using cudaMemPool_t = struct CUmemPoolHandle_st *;

__CUDALINT_ANSWERS(cudaDeviceGetDefaultMemPool)
__CUDALINT_ANSWERS(cudaDeviceGetMemPool)

// A pool may lie on the host or be managed, so both sides may reach its memory.
__CUDALINT_ALLOCATES(cudaMallocFromPoolAsync, managed)

#pragma clang force_cuda_host_device end
