// PyTorch's checks and dispatch macros. A dispatch macro instantiates one type.
#pragma once
#pragma clang system_header

#define TORCH_VERSION_MAJOR 2
#define TORCH_VERSION_MINOR 5
#define TORCH_API
#define C10_HOST_DEVICE __host__ __device__
#define C10_DEVICE __device__
#define C10_WARP_SIZE 32
#define C10_LIKELY(condition) (condition)
#define C10_UNLIKELY(condition) (condition)
#define C10_LAUNCH_BOUNDS_1(threads) __launch_bounds__(threads)
#define C10_LAUNCH_BOUNDS_2(threads, blocks) __launch_bounds__(threads, blocks)

#define TORCH_CHECK(condition, ...) __CUDALINT_REQUIRE(condition)
#define TORCH_CHECK_VALUE TORCH_CHECK
#define TORCH_CHECK_INDEX TORCH_CHECK
#define TORCH_CHECK_TYPE TORCH_CHECK
#define TORCH_INTERNAL_ASSERT TORCH_CHECK
#define AT_ASSERT TORCH_CHECK
#define AT_ASSERTM TORCH_CHECK
#define AT_CHECK TORCH_CHECK
#define CUDA_KERNEL_ASSERT TORCH_CHECK
#define TORCH_CHECK_EQ(a, b) TORCH_CHECK((a) == (b))
#define TORCH_CHECK_NE(a, b) TORCH_CHECK((a) != (b))
#define TORCH_CHECK_LT(a, b) TORCH_CHECK((a) < (b))
#define TORCH_CHECK_LE(a, b) TORCH_CHECK((a) <= (b))
#define TORCH_CHECK_GT(a, b) TORCH_CHECK((a) > (b))
#define TORCH_CHECK_GE(a, b) TORCH_CHECK((a) >= (b))
#define AT_ERROR(...) ::abort()
#define TORCH_WARN(...) (void)0
#define TORCH_WARN_ONCE TORCH_WARN
#define C10_CUDA_CHECK(...) TORCH_CHECK((__VA_ARGS__) == cudaSuccess)
#define AT_CUDA_CHECK C10_CUDA_CHECK
#define THCudaCheck C10_CUDA_CHECK
#define C10_CUDA_KERNEL_LAUNCH_CHECK() C10_CUDA_CHECK(cudaGetLastError())

#define __CUDALINT_DISPATCH(alias, T, ...) [&] { using alias = T; return __VA_ARGS__(); }()
#define AT_DISPATCH_FLOATING_TYPES(type, name, ...) \
  __CUDALINT_DISPATCH(scalar_t, float, __VA_ARGS__)
#define AT_DISPATCH_FLOATING_TYPES_AND(a, ...) AT_DISPATCH_FLOATING_TYPES(__VA_ARGS__)
#define AT_DISPATCH_FLOATING_TYPES_AND2(a, b, ...) AT_DISPATCH_FLOATING_TYPES(__VA_ARGS__)
#define AT_DISPATCH_FLOATING_TYPES_AND3(a, b, c, ...) AT_DISPATCH_FLOATING_TYPES(__VA_ARGS__)
#define AT_DISPATCH_FLOATING_TYPES_AND_HALF AT_DISPATCH_FLOATING_TYPES
#define AT_DISPATCH_FLOATING_AND_COMPLEX_TYPES AT_DISPATCH_FLOATING_TYPES
#define AT_DISPATCH_FLOATING_AND_COMPLEX_TYPES_AND1 AT_DISPATCH_FLOATING_TYPES_AND
#define AT_DISPATCH_FLOATING_AND_COMPLEX_TYPES_AND2 AT_DISPATCH_FLOATING_TYPES_AND2
#define AT_DISPATCH_ALL_TYPES AT_DISPATCH_FLOATING_TYPES
#define AT_DISPATCH_ALL_TYPES_AND AT_DISPATCH_FLOATING_TYPES_AND
#define AT_DISPATCH_ALL_TYPES_AND2 AT_DISPATCH_FLOATING_TYPES_AND2
#define AT_DISPATCH_ALL_TYPES_AND3 AT_DISPATCH_FLOATING_TYPES_AND3
#define AT_DISPATCH_ALL_TYPES_AND_COMPLEX AT_DISPATCH_FLOATING_TYPES
#define AT_DISPATCH_ALL_TYPES_AND_COMPLEX_AND AT_DISPATCH_FLOATING_TYPES_AND
#define AT_DISPATCH_ALL_TYPES_AND_COMPLEX_AND2 AT_DISPATCH_FLOATING_TYPES_AND2
#define AT_DISPATCH_ALL_TYPES_AND_COMPLEX_AND3 AT_DISPATCH_FLOATING_TYPES_AND3
#define AT_DISPATCH_REDUCED_FLOATING_TYPES(type, name, ...) \
  __CUDALINT_DISPATCH(scalar_t, ::c10::Half, __VA_ARGS__)
#define AT_DISPATCH_INTEGRAL_TYPES(type, name, ...) __CUDALINT_DISPATCH(scalar_t, int, __VA_ARGS__)
#define AT_DISPATCH_INTEGRAL_TYPES_AND(a, ...) AT_DISPATCH_INTEGRAL_TYPES(__VA_ARGS__)
#define AT_DISPATCH_INDEX_TYPES(type, name, ...) __CUDALINT_DISPATCH(index_t, int64_t, __VA_ARGS__)
// Each case runs on a condition of its own, and the scalar type's name picks the C++ type.
#define AT_DISPATCH_SWITCH(type, name, ...)          \
  [&] {                                              \
    switch (::c10::ScalarType(type)) { __VA_ARGS__ } \
  }()
#define AT_PRIVATE_CASE_TYPE_USING_HINT(type, alias, ...) \
  case type: { __CUDALINT_DISPATCH(alias, ::c10::__scalar<type>, __VA_ARGS__); break; }
#define AT_DISPATCH_CASE(type, ...) AT_PRIVATE_CASE_TYPE_USING_HINT(type, scalar_t, __VA_ARGS__)
#define AT_DISPATCH_CASE_FLOATING_TYPES(...) AT_DISPATCH_CASE(::c10::kFloat, __VA_ARGS__)
#define AT_DISPATCH_CASE_INTEGRAL_TYPES(...) AT_DISPATCH_CASE(::c10::kInt, __VA_ARGS__)

#define TORCH_LIBRARY(name, library) static void __define_##name(::pybind11::module_ &library)
#define TORCH_LIBRARY_FRAGMENT TORCH_LIBRARY
#define TORCH_LIBRARY_IMPL(name, key, library) TORCH_LIBRARY(name##key, library)
