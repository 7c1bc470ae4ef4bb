// The buffers and errors of XLA's foreign function interface. The real header comes first.
//
// Mentioned as: xla/ffi/api
#pragma once
#pragma clang system_header
#if !__has_include("xla/ffi/api/ffi.h")
#include "shapes.h"
#include "std_string.h"
#pragma clang force_cuda_host_device begin

namespace xla::ffi {

// The 16-bit floats are given as their bits.
#define __CUDALINT_XLA_TYPES(F)                                                              \
  F(PRED, bool) F(S8, int8_t) F(S16, int16_t) F(S32, int32_t) F(S64, int64_t) F(U8, uint8_t) \
  F(U16, uint16_t) F(U32, uint32_t) F(U64, uint64_t) F(F16, uint16_t) F(F32, float)          \
  F(F64, double) F(BF16, uint16_t)
enum class DataType : uint8_t {
  INVALID, PRED, S8, S16, S32, S64, U8, U16, U32, U64, F16, F32, F64, BF16 = 16,
};
template <DataType> struct __Native;
template <DataType Type> using NativeType = typename __Native<Type>::type;
#define __CUDALINT_XLA_TYPE(name, T)        \
  constexpr DataType name = DataType::name; \
  template <> struct __Native<name> { using type = T; };
__CUDALINT_XLA_TYPES(__CUDALINT_XLA_TYPE)

enum class ErrorCode : uint8_t { kOk, kInvalidArgument = 3, kUnimplemented = 12, kInternal };
struct Error {
  ErrorCode __code = ErrorCode::kOk;
  Error() = default;
  template <class Text> Error(ErrorCode code, const Text &) : __code(code) {}
  bool success() const { return __code == ErrorCode::kOk; }
  bool failure() const { return !success(); }
  static Error Success() { return {}; }
  static Error Internal(std::string text) { return {ErrorCode::kInternal, text}; }
  static Error InvalidArgument(std::string text) { return {ErrorCode::kInvalidArgument, text}; }
};

template <class T> struct Span {
  T *__items;
  size_t __count;
  size_t size() const { return __count; }
  T *begin() const { return __items; }
  T *end() const { return __items + __count; }
  T operator[](size_t index) const {
    if constexpr (__is_same(T, const long)) return __cudalint::tensor_list_item(__items, index);
    else return __items[index];
  }
  T front() const { return (*this)[0]; }
  T back() const { return (*this)[__count - 1]; }
};

// Sizes are named after the variable whose type has `Tensor` in its name.
struct __Tensor {
  __cudalint::tensor __handle;
  using Dimensions = Span<const int64_t>;
  Dimensions dimensions() const {
    return {__cudalint::tensor_sizes(__handle), size_t(__cudalint::tensor_rank(__handle))};
  }
  size_t element_count() const { return __cudalint::tensor_count(__handle); }
  void *untyped_data() const { return __cudalint::elements_of<void>(__handle); }
  template <class T> T *typed_data() const { return __cudalint::elements_of<T>(__handle); }
  template <class T> T *reinterpret_data() const { return typed_data<T>(); }
};
template <class T> struct __TypedTensor : __Tensor {
  T *typed_data() const { return __cudalint::elements_of<T>(__handle); }
  size_t size_bytes() const { return element_count() * sizeof(T); }
};

struct AnyBuffer : __Tensor {
  DataType element_type() const;
  size_t size_bytes() const;
};
template <DataType Type, size_t Rank = ~size_t(0)> struct Buffer : __TypedTensor<NativeType<Type>> {
  DataType element_type() const { return Type; }
};

template <class T> struct Result {
  T __value;
  T &operator*() { return __value; }
  T *operator->() { return &__value; }
};
template <DataType Type, size_t Rank = ~size_t(0)> using ResultBuffer = Result<Buffer<Type, Rank>>;

#define __CUDALINT_XLA_RANK(rank)                                 \
  template <DataType Type> using BufferR##rank = Buffer<Type, rank>; \
  template <DataType Type> using ResultBufferR##rank = ResultBuffer<Type, rank>;
__CUDALINT_XLA_RANK(0)
__CUDALINT_XLA_RANK(1)
__CUDALINT_XLA_RANK(2)
__CUDALINT_XLA_RANK(3)
__CUDALINT_XLA_RANK(4)

}  // namespace xla::ffi

#pragma clang force_cuda_host_device end

// Naming the function instantiates it, if it is a template.
#define XLA_FFI_DEFINE_HANDLER(name, function, ...) static const auto __handler_##name = function
#define XLA_FFI_DEFINE_HANDLER_SYMBOL XLA_FFI_DEFINE_HANDLER
#endif
