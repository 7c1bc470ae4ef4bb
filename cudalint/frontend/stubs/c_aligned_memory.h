// Aligned host memory, as POSIX gives it. Like `malloc`, it is taken to succeed.
//
// Mentioned as: posix_memalign
#pragma once
#pragma clang system_header
#pragma clang force_cuda_host_device begin

inline int posix_memalign(void **memory, size_t alignment, size_t bytes) {
  *memory = aligned_alloc(alignment, bytes);
  return 0;
}

#pragma clang force_cuda_host_device end
