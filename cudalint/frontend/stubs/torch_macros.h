// PyTorch's attributes, launch bounds and checks.
#pragma once
#pragma clang system_header
#include "logging.h"

#define TORCH_VERSION_MAJOR 2
#define TORCH_VERSION_MINOR 5
#define TORCH_API
#define C10_HOST_DEVICE __host__ __device__
#define C10_DEVICE __device__
#define C10_WARP_SIZE 32
#define C10_LIKELY(condition) (condition)
#define C10_UNLIKELY(condition) (condition)
#define C10_HOST __host__
#define C10_ALWAYS_INLINE inline
#define C10_NOINLINE
#define C10_UNUSED
#define C10_EXPORT
#define LEGACY_CONTIGUOUS_MEMORY_FORMAT ::c10::MemoryFormat::Contiguous
#define C10_RESTRICT __restrict__
#define C10_NODISCARD
#define C10_DISABLE_COPY_AND_ASSIGN(name)
#define C10_STRINGIZE(...) #__VA_ARGS__
#define C10_MACRO_EXPAND(...) __VA_ARGS__
#define __CUDALINT_PASTE(head, tail) head##tail
#define C10_CONCATENATE(head, tail) __CUDALINT_PASTE(head, tail)
#define C10_ANONYMOUS_VARIABLE(stem) C10_CONCATENATE(stem, __COUNTER__)

// The bounds give way to what an SM holds. The number of blocks is rounded up, as in PyTorch.
#define __CUDALINT_SM_THREADS                                                                 \
  (__CUDA_ARCH__ == 750 ? 1024                                                                \
   : __CUDA_ARCH__ == 860 || __CUDA_ARCH__ == 870 || __CUDA_ARCH__ == 890 || __CUDA_ARCH__ == 1200 \
       ? 1536                                                                                 \
       : 2048)
#define C10_MAX_THREADS_PER_BLOCK(threads) ((threads) > 1024 ? 256 : (threads))
#define C10_MIN_BLOCKS_PER_SM(threads, blocks)                                                \
  ((threads) * (blocks) > __CUDALINT_SM_THREADS ? (__CUDALINT_SM_THREADS - 1) / (threads) + 1 \
                                                : (blocks))
#define C10_LAUNCH_BOUNDS_0 __launch_bounds__(256, 4)
#define C10_LAUNCH_BOUNDS_1(threads) __launch_bounds__(C10_MAX_THREADS_PER_BLOCK(threads))
#define C10_LAUNCH_BOUNDS_2(threads, blocks) \
  __launch_bounds__(C10_MAX_THREADS_PER_BLOCK(threads), C10_MIN_BLOCKS_PER_SM(threads, blocks))

#define TORCH_CHECK(condition, ...) __CUDALINT_REQUIRE(condition)
#define TORCH_CHECK_VALUE TORCH_CHECK
#define TORCH_CHECK_INDEX TORCH_CHECK
#define TORCH_CHECK_TYPE TORCH_CHECK
#define TORCH_CHECK_NOT_IMPLEMENTED TORCH_CHECK
#define TORCH_CHECK_LINALG TORCH_CHECK
#define TORCH_CHECK_ARG TORCH_CHECK
#define TORCH_CHECK_WITH(error, ...) TORCH_CHECK(__VA_ARGS__)
#define TORCH_INTERNAL_ASSERT TORCH_CHECK
#define TORCH_INTERNAL_ASSERT_DEBUG_ONLY TORCH_CHECK
#define AT_ASSERT TORCH_CHECK
#define AT_ASSERTM TORCH_CHECK
#define AT_CHECK TORCH_CHECK
#define CUDA_KERNEL_ASSERT TORCH_CHECK
#define CUDA_KERNEL_ASSERT_MSG TORCH_CHECK
#define CUDA_KERNEL_ASSERT2 TORCH_CHECK
#define CUDA_KERNEL_ASSERT_PRINTF TORCH_CHECK
#define CUDA_KERNEL_ASSERT_VERBOSE TORCH_CHECK
#define TORCH_CHECK_EQ(a, b) ::__cudalint::checked((a) == (b))
#define TORCH_CHECK_NE(a, b) ::__cudalint::checked((a) != (b))
#define TORCH_CHECK_LT(a, b) ::__cudalint::checked((a) < (b))
#define TORCH_CHECK_LE(a, b) ::__cudalint::checked((a) <= (b))
#define TORCH_CHECK_GT(a, b) ::__cudalint::checked((a) > (b))
#define TORCH_CHECK_GE(a, b) ::__cudalint::checked((a) >= (b))
#define TORCH_DCHECK_EQ TORCH_CHECK_EQ
#define TORCH_DCHECK_NE TORCH_CHECK_NE
#define TORCH_DCHECK_LT TORCH_CHECK_LT
#define TORCH_DCHECK_LE TORCH_CHECK_LE
#define TORCH_DCHECK_GT TORCH_CHECK_GT
#define TORCH_DCHECK_GE TORCH_CHECK_GE
#define AT_ERROR(...) ::abort()
#define C10_THROW_ERROR(...) ::abort()
#define TORCH_WARN(...) (void)0
#define TORCH_WARN_ONCE TORCH_WARN
#define C10_CUDA_CHECK(...) TORCH_CHECK((__VA_ARGS__) == cudaSuccess)
#define AT_CUDA_CHECK C10_CUDA_CHECK
#define C10_CUDA_CHECK_WARN(...) (void)(__VA_ARGS__)
#define C10_CUDA_IGNORE_ERROR C10_CUDA_CHECK_WARN
#define C10_CUDA_ERROR_HANDLED(...) (__VA_ARGS__)
#define THCudaCheck C10_CUDA_CHECK
#define C10_CUDA_KERNEL_LAUNCH_CHECK() C10_CUDA_CHECK(cudaGetLastError())

#define TORCH_LIBRARY(name, library) static void __define_##name(::pybind11::module_ &library)
#define TORCH_LIBRARY_FRAGMENT TORCH_LIBRARY
#define TORCH_LIBRARY_IMPL(name, key, library) TORCH_LIBRARY(name##key, library)
