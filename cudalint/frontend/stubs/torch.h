// PyTorch: tensors, their types and accessors, and streams.
//
// Mentioned as: at:: c10:: torch ATen c10 TORCH_CHECK AT_ASSERTM AT_CUDA_CHECK C10_CUDA_CHECK
//   C10_CUDA_KERNEL_LAUNCH_CHECK AT_DISPATCH_FLOATING_TYPES AT_DISPATCH_FLOATING_TYPES_AND_HALF
// Replaces: torch/ ATen/ c10/ THC/
#pragma once
#pragma clang system_header
#include "atomics.h"
#include "half.h"
#include "properties.h"
#include "pybind11.h"
#include "std_string.h"
#include "std_vector.h"
#include "std_wrappers.h"
#include "torch_macros.h"
#pragma clang force_cuda_host_device begin

namespace c10 {

#define __CUDALINT_TORCH_FLOAT(T, Native) \
  struct T {                              \
    unsigned short x;                     \
    T() = default;                        \
    T(float);                             \
    T(const Native &);                    \
    operator float() const;               \
    operator Native() const;              \
    T &operator+=(float), &operator-=(float), &operator*=(float), &operator/=(float); \
  };
__CUDALINT_TORCH_FLOAT(Half, __half)
__CUDALINT_TORCH_FLOAT(BFloat16, __nv_bfloat16)

#define __CUDALINT_TORCH_BYTE_FLOAT(T) \
  struct T {                           \
    unsigned char x;                   \
    T() = default;                     \
    T(float);                          \
    operator float() const;            \
  };
__CUDALINT_TORCH_BYTE_FLOAT(Float8_e4m3fn)
__CUDALINT_TORCH_BYTE_FLOAT(Float8_e4m3fnuz)
__CUDALINT_TORCH_BYTE_FLOAT(Float8_e5m2)

#define __CUDALINT_SCALAR_TYPES(F)                                                          \
  F(Byte, uint8_t) F(Char, int8_t) F(Short, int16_t) F(Int, int) F(Long, int64_t)           \
  F(Half, Half) F(Float, float) F(Double, double) F(Bool, bool) F(BFloat16, BFloat16)        \
  F(Float8_e4m3fn, Float8_e4m3fn) F(Float8_e4m3fnuz, Float8_e4m3fnuz)                       \
  F(Float8_e5m2, Float8_e5m2) F(UInt16, uint16_t) F(UInt32, uint32_t) F(UInt64, uint64_t)
#define __CUDALINT_SCALAR_NAME(name, T) name,
enum class ScalarType { __CUDALINT_SCALAR_TYPES(__CUDALINT_SCALAR_NAME) Undefined };
template <ScalarType> struct __scalar_of;
#define __CUDALINT_SCALAR(name, T)                 \
  constexpr ScalarType k##name = ScalarType::name; \
  template <> struct __scalar_of<k##name> { using type = T; };
__CUDALINT_SCALAR_TYPES(__CUDALINT_SCALAR)
template <ScalarType Type> using __scalar = typename __scalar_of<Type>::type;
constexpr ScalarType kUInt8 = kByte, kInt8 = kChar, kInt16 = kShort, kInt32 = kInt, kInt64 = kLong;
constexpr ScalarType kFloat16 = kHalf, kFloat32 = kFloat, kFloat64 = kDouble;

enum DeviceType { kCPU, kCUDA };
enum Layout { kStrided };
enum class MemoryFormat { Contiguous, Preserve, ChannelsLast, ChannelsLast3d };
using DeviceIndex = int8_t;

struct Device {
  int __state;
  Device(DeviceType, int index = -1);
  DeviceIndex index() const;
  DeviceType type() const;
  bool has_index() const, is_cuda() const, is_cpu() const;
  bool operator==(Device) const, operator!=(Device) const;
};

struct Scalar {
  double __value;
  template <class T> Scalar(T);
  template <class T> T to() const;
  float toFloat() const;
  double toDouble() const;
  int toInt() const;
  int64_t toLong() const;
};

template <class T> struct ArrayRef {
  void *__state;
  ArrayRef();
  ArrayRef(T);
  ArrayRef(std::initializer_list<T>);
  ArrayRef(const std::vector<T> &);
  size_t size() const;
  T operator[](size_t) const, at(size_t) const, front() const, back() const;
  const T *begin() const, *end() const, *data() const;
  std::vector<T> vec() const;
  ArrayRef slice(size_t, size_t = 0) const;
  bool equals(ArrayRef) const, operator==(ArrayRef) const, operator!=(ArrayRef) const;
};
using IntArrayRef = ArrayRef<int64_t>;
using IntList = IntArrayRef;
using std::nullopt, std::optional;

// It also serves as what `type()` and `dtype()` return.
struct TensorOptions {
  int __state;
  TensorOptions();
  TensorOptions(ScalarType);
  TensorOptions(Device);
  TensorOptions(DeviceType);
  TensorOptions dtype(TensorOptions) const, layout(Layout) const, memory_format(MemoryFormat) const;
  TensorOptions device(Device) const, device(DeviceType, int) const, dtype() const;
  TensorOptions requires_grad(bool) const, pinned_memory(bool) const;
  ScalarType scalarType() const, toScalarType() const;
  bool is_cuda() const, operator==(TensorOptions) const, operator!=(TensorOptions) const;
};
TensorOptions dtype(TensorOptions), device(Device), device(DeviceType, int);
const char *toString(TensorOptions);
size_t elementSize(ScalarType);

struct DeviceGuard {
  template <class... Arguments> DeviceGuard(const Arguments &...) {}
};
using OptionalDeviceGuard = DeviceGuard;

namespace cuda {
using CUDAGuard = DeviceGuard;
using OptionalCUDAGuard = DeviceGuard;
using CUDAStreamGuard = DeviceGuard;

struct CUDAStream {
  cudaStream_t __stream;
  operator cudaStream_t() const { return __stream; }
  cudaStream_t stream() const { return __stream; }
  void synchronize() const;
};
CUDAStream getCurrentCUDAStream(int device = -1), getDefaultCUDAStream(int device = -1);
CUDAStream getStreamFromPool(bool urgent = false, int device = -1);
DeviceIndex current_device();
struct cublasContext *getCurrentCUDABlasHandle();

inline cudaDeviceProp *getDeviceProperties(int device) {
  cudaDeviceProp *properties = new cudaDeviceProp;
  cudaGetDeviceProperties(properties, device);
  return properties;
}
inline cudaDeviceProp *getCurrentDeviceProperties() { return getDeviceProperties(0); }
constexpr int warp_size() { return warpSize; }
template <class T> constexpr T ATenCeilDiv(T a, T b) { return (a + b - 1) / b; }
}  // namespace cuda

template <class T> constexpr T ceil_div(T a, T b) { return (a + b - 1) / b; }
template <class T> constexpr T round_up(T a, T b) { return ceil_div(a, b) * b; }
template <class T> using opmath_type = std::conditional_t<(sizeof(T) < 4), float, T>;
template <class T, bool OnDevice>
using acc_type = std::conditional_t<std::is_integral_v<T>, int64_t, opmath_type<T>>;

}  // namespace c10

// Projects declare `at::Tensor` ahead, so each name is in its real namespace.
namespace at {

using namespace c10;
namespace native {}
namespace indexing {}

template <class T> struct DefaultPtrTraits {};
template <class T> struct RestrictPtrTraits {};

template <class T, size_t Rank, template <class> class = DefaultPtrTraits, class Index = int64_t>
struct TensorAccessor {
  T *__data;
  Index __sizes[Rank], __strides[Rank];
  Index size(Index axis) const { return __sizes[axis]; }
  Index stride(Index axis) const { return __strides[axis]; }
  T *data() const { return __data; }
  decltype(auto) operator[](Index index) const {
    if constexpr (Rank == 1) {
      return __data[index * __strides[0]];
    } else {
      TensorAccessor<T, Rank - 1, DefaultPtrTraits, Index> row;
      row.__data = __data + index * __strides[0];
      for (size_t axis = 1; axis < Rank; ++axis) {
        row.__sizes[axis - 1] = __sizes[axis];
        row.__strides[axis - 1] = __strides[axis];
      }
      return row;
    }
  }
};
#define __CUDALINT_ACCESSOR_TYPE(name, Default)                                          \
  template <class T, size_t Rank, template <class> class Traits = DefaultPtrTraits,      \
            class Index = Default>                                                       \
  using name = TensorAccessor<T, Rank, Traits, Index>;
__CUDALINT_ACCESSOR_TYPE(PackedTensorAccessor, int64_t)
__CUDALINT_ACCESSOR_TYPE(PackedTensorAccessor32, int32_t)
__CUDALINT_ACCESSOR_TYPE(PackedTensorAccessor64, int64_t)
__CUDALINT_ACCESSOR_TYPE(GenericPackedTensorAccessor, int64_t)

#define __CUDALINT_ACCESSOR(name, Default)                                               \
  template <class T, size_t Rank, template <class> class Traits = DefaultPtrTraits,      \
            class Index = Default>                                                       \
  TensorAccessor<T, Rank, Traits, Index> name() const {                                  \
    TensorAccessor<T, Rank, Traits, Index> accessor;                                     \
    accessor.__data = data_ptr<T>();                                                     \
    for (size_t axis = 0; axis < Rank; ++axis) {                                         \
      accessor.__sizes[axis] = size(axis);                                               \
      accessor.__strides[axis] = stride(axis);                                           \
    }                                                                                    \
    return accessor;                                                                     \
  }

// Operations that give a new tensor, those that take a shape, and those that keep the shape.
#define __CUDALINT_OPERATIONS(F)                                                                 \
  F(sum) F(mean) F(max) F(min) F(abs) F(sqrt) F(exp) F(pow) F(add) F(sub) F(mul) F(div) F(mm)    \
  F(bmm) F(matmul) F(addmm) F(cumsum) F(argsort) F(nonzero) F(transpose) F(t) F(squeeze)         \
  F(unsqueeze) F(flatten) F(select) F(slice) F(narrow) F(index_select) F(masked_select)          \
  F(gather) F(clamp) F(any) F(all) F(view_as) F(expand_as) F(repeat_interleave) F(softmax)    \
  F(lt) F(le) F(gt) F(ge) F(eq) F(ne) F(masked_fill) F(type_as)
#define __CUDALINT_OPERATION(name) template <class... Arguments> Tensor name(const Arguments &...)
#define __CUDALINT_SHAPED(name) \
  template <class... Arguments> Tensor name(IntArrayRef, const Arguments &...)
#define __CUDALINT_SAME_SHAPE(name) \
  template <class... Arguments> const Tensor &name(const Arguments &...) const { return *this; }

struct Tensor {
  void *__identity;

  int64_t size(int64_t axis) const, stride(int64_t axis) const, numel() const, dim() const;
  int64_t ndimension() const { return dim(); }
  int64_t element_size() const, itemsize() const, nbytes() const, get_device() const;
  int64_t storage_offset() const, get_device_index() const;
  IntArrayRef sizes() const, strides() const;
  bool defined() const, is_cuda() const, is_cpu() const, requires_grad() const;
  bool is_contiguous(MemoryFormat = MemoryFormat::Contiguous) const, is_floating_point() const;
  ScalarType scalar_type() const;
  TensorOptions options() const, type() const, dtype() const;
  Device device() const;
  MemoryFormat suggest_memory_format() const;

  void *data_ptr() const;
  const void *const_data_ptr() const { return data_ptr(); }
  void *mutable_data_ptr() const { return data_ptr(); }
  template <class T> T *data_ptr() const;
  template <class T> T *data() const { return data_ptr<T>(); }
  template <class T> T *mutable_data_ptr() const { return data_ptr<T>(); }
  template <class T> const T *const_data_ptr() const { return data_ptr<T>(); }
  template <class T> T item() const;
  Scalar item() const;
  __CUDALINT_ACCESSOR(accessor, int64_t)
  __CUDALINT_ACCESSOR(packed_accessor, int64_t)
  __CUDALINT_ACCESSOR(packed_accessor32, int32_t)
  __CUDALINT_ACCESSOR(packed_accessor64, int64_t)

  __CUDALINT_SAME_SHAPE(contiguous)
  __CUDALINT_SAME_SHAPE(detach)
  __CUDALINT_SAME_SHAPE(zero_)
  __CUDALINT_SAME_SHAPE(fill_)
  __CUDALINT_SAME_SHAPE(copy_)
  __CUDALINT_SAME_SHAPE(add_)
  __CUDALINT_SAME_SHAPE(mul_)
  __CUDALINT_SAME_SHAPE(div_)
  __CUDALINT_SAME_SHAPE(addmm_)
  __CUDALINT_SAME_SHAPE(operator+=)
  __CUDALINT_SAME_SHAPE(operator/=)
#define __CUDALINT_METHOD(name) __CUDALINT_OPERATION(name) const;
  __CUDALINT_OPERATIONS(__CUDALINT_METHOD)
  __CUDALINT_METHOD(to)
  Tensor to(TensorOptions) const;
  __CUDALINT_METHOD(toType)
  __CUDALINT_METHOD(cpu)
  __CUDALINT_METHOD(cuda)
  __CUDALINT_METHOD(clone)
  __CUDALINT_SHAPED(view) const;
  __CUDALINT_SHAPED(reshape) const;
  __CUDALINT_SHAPED(permute) const;
  __CUDALINT_SHAPED(expand) const;
  __CUDALINT_SHAPED(repeat) const;
  __CUDALINT_SHAPED(new_empty) const;
  __CUDALINT_SHAPED(new_zeros) const;
  __CUDALINT_SHAPED(new_full) const;
  Tensor &resize_(IntArrayRef), &resize_as_(const Tensor &);
  Tensor operator[](Scalar) const, operator-() const;
  template <class... Arguments> std::tuple<Tensor, Tensor> sort(const Arguments &...) const;
};
using TensorList = ArrayRef<Tensor>;
Device device_of(const Tensor &);
Tensor cat(TensorList, int64_t axis = 0), stack(TensorList, int64_t axis = 0);
Tensor from_blob(void *, IntArrayRef, TensorOptions = {});
Tensor from_blob(void *, IntArrayRef, IntArrayRef strides, TensorOptions = {});

#define __CUDALINT_TENSOR_OPERATOR(op) \
  Tensor operator op(const Tensor &, Scalar), operator op(double, const Tensor &);
__CUDALINT_TENSOR_OPERATOR(+)
__CUDALINT_TENSOR_OPERATOR(-)
__CUDALINT_TENSOR_OPERATOR(*)
__CUDALINT_TENSOR_OPERATOR(/)

// The first parameter keeps `min` and its kin from taking numbers under `using namespace at`.
#define __CUDALINT_FUNCTION(name) \
  template <class... Arguments> Tensor name(const Tensor &, const Arguments &...);
__CUDALINT_OPERATIONS(__CUDALINT_FUNCTION)
__CUDALINT_FUNCTION(empty_like)
__CUDALINT_FUNCTION(zeros_like)
__CUDALINT_FUNCTION(ones_like)
__CUDALINT_FUNCTION(full_like)
__CUDALINT_FUNCTION(mm_out)
__CUDALINT_OPERATION(arange);
__CUDALINT_SHAPED(empty);
__CUDALINT_SHAPED(zeros);
__CUDALINT_SHAPED(ones);
__CUDALINT_SHAPED(full);
__CUDALINT_SHAPED(rand);
__CUDALINT_SHAPED(randn);

}  // namespace at

namespace torch {
using namespace at;
using Dtype = ScalarType;
}  // namespace torch

template <class T, class Value> T gpuAtomicAdd(T *to, Value by) { return atomicAdd(to, by); }
template <class T, class Value> void gpuAtomicAddNoReturn(T *to, Value by) { atomicAdd(to, by); }
template <class T, class Value> T gpuAtomicMax(T *to, Value with) { return atomicMax(to, with); }
template <class T, class Value> T gpuAtomicMin(T *to, Value with) { return atomicMin(to, with); }

#pragma clang force_cuda_host_device end
