// TensorFlow's ops: statuses and checks, tensors, the context of an op, and its registration.
//
// Mentioned as: tensorflow/core/framework tensorflow/core/platform tensorflow/core/lib
// Replaces: tensorflow/core/framework/ tensorflow/core/platform/ tensorflow/core/lib/
#pragma once
#pragma clang system_header
#include "logging_fatal.h"
#include "std_functional.h"
#include "std_string.h"
#include "tensorflow_eigen.h"
#pragma clang force_cuda_host_device begin

namespace __cudalint::statuses {
struct Status {
  bool __is_ok = true;
  bool ok() const { return __is_ok; }
  void IgnoreError() const {}
  static Status OK() { return {}; }
};
inline Status OkStatus() { return {}; }
#define __CUDALINT_FAILURES(F)                                                              \
  F(InvalidArgument) F(Internal) F(Unimplemented) F(FailedPrecondition) F(OutOfRange)       \
  F(ResourceExhausted) F(NotFound) F(Unknown) F(Aborted)
#define __CUDALINT_FAILURE(name) \
  template <class... Parts> Status name(const Parts &...) { return {false}; }
#define __CUDALINT_ABSL_FAILURE(name) __CUDALINT_FAILURE(name##Error)
__CUDALINT_FAILURES(__CUDALINT_ABSL_FAILURE)
}  // namespace __cudalint::statuses

// A directive, so that Abseil's own declarations come first where they are read.
namespace absl {
using namespace __cudalint::statuses;
}

// An op that fails a requirement is over, so the path ends as at an assertion.
#define OP_REQUIRES(context, condition, ...) __CUDALINT_REQUIRE(condition)
#define OP_REQUIRES_ASYNC OP_REQUIRES
#define OP_REQUIRES_OK(context, ...) TF_CHECK_OK(__VA_ARGS__)
#define OP_REQUIRES_OK_ASYNC(context, status, done) TF_CHECK_OK(status)
#define TF_CHECK_OK(...) ::__cudalint::checked((__VA_ARGS__).ok())
#define TF_RETURN_IF_ERROR(...) \
  do { if (!(__VA_ARGS__).ok()) return ::tensorflow::Status{false}; } while (false)
#define CHECK(...) ::__cudalint::checked(bool(__VA_ARGS__))
#define DCHECK CHECK
#define DCHECK_EQ CHECK_EQ
#define DCHECK_NE CHECK_NE
#define DCHECK_LT CHECK_LT
#define DCHECK_LE CHECK_LE
#define DCHECK_GT CHECK_GT
#define DCHECK_GE CHECK_GE
#define TF_PREDICT_TRUE(condition) (condition)
#define TF_PREDICT_FALSE(condition) (condition)
#define TF_DISALLOW_COPY_AND_ASSIGN(name)

namespace tensorflow {

using __cudalint::statuses::Status, __cudalint::statuses::OkStatus, Eigen::bfloat16, std::string;
namespace errors {
__CUDALINT_FAILURES(__CUDALINT_FAILURE)
}

using int8 = int8_t;
using int16 = int16_t;
using int32 = int32_t;
using int64 = int64_t;
using uint8 = uint8_t;
using uint16 = uint16_t;
using uint32 = uint32_t;
using uint64 = uint64_t;
constexpr int32 kint32max = 0x7FFFFFFF;

enum DataType {
  DT_INVALID, DT_FLOAT, DT_DOUBLE, DT_INT32, DT_UINT8, DT_INT16, DT_INT8,
  DT_INT64 = 9, DT_BOOL, DT_BFLOAT16 = 14, DT_HALF = 19,
};
template <class T> struct DataTypeToEnum {
  static const DataType value;
  static DataType v();
};

#define __CUDALINT_VIEWS(name, rank)                   \
  using name = Eigen::__TensorMap<T, rank, Index>;     \
  using Const##name = Eigen::__TensorMap<const T, rank, Index>;
template <class T, int Rank = 1, class Index = long> struct TTypes {
  __CUDALINT_VIEWS(Tensor, Rank)
  __CUDALINT_VIEWS(Scalar, 0)
  __CUDALINT_VIEWS(Flat, 1)
  __CUDALINT_VIEWS(Vec, 1)
  __CUDALINT_VIEWS(Matrix, 2)
};

// A shape is the handle of some tensor that has it. A method without a body makes it an input.
struct TensorShape {
  __cudalint::tensor __handle;

  TensorShape() : TensorShape(__cudalint::size_list(nullptr, 0)) {}
  TensorShape(std::initializer_list<int64> sizes) : TensorShape(__cudalint::size_list(sizes)) {}
  explicit TensorShape(__cudalint::size_list sizes)
      : __handle(__cudalint::tensor_make(nullptr, sizes.items, sizes.count, __cudalint::as_before,
                                         __cudalint::as_before)) {}

  int dims() const { return __cudalint::tensor_rank(__handle); }
  int64 dim_size(int axis) const { return __cudalint::tensor_size(__handle, axis); }
  int64 num_elements() const { return __cudalint::tensor_count(__handle); }
  bool IsSameSize(TensorShape other) const {
    return __cudalint::have_one_shape(__handle, other.__handle);
  }
  bool operator==(TensorShape other) const { return IsSameSize(other); }
  bool operator!=(TensorShape other) const { return !IsSameSize(other); }
  void set_dim(int axis, int64 size) {
    __handle = __cudalint::tensor_with_size(__handle, axis, size);
  }
  void AddDim(int64), InsertDim(int, int64), RemoveDim(int), RemoveLastDims(int), Clear();
  void AppendShape(const TensorShape &);
  string DebugString() const;
};

struct TensorShapeUtils {
  static bool IsScalar(TensorShape shape) { return shape.dims() == 0; }
  static bool IsVector(TensorShape shape) { return shape.dims() == 1; }
  static bool IsMatrix(TensorShape shape) { return shape.dims() == 2; }
  static bool IsVectorOrHigher(TensorShape shape) { return shape.dims() >= 1; }
  static bool IsMatrixOrHigher(TensorShape shape) { return shape.dims() >= 2; }
};

#define __CUDALINT_TENSOR_VIEWS(CONST)                                                      \
  template <class T, int Rank> Eigen::__TensorMap<CONST T, Rank, long> tensor() CONST {     \
    __CUDALINT_REQUIRE(dims() == Rank);                                                     \
    Eigen::__TensorMap<CONST T, Rank, long> view = {__cudalint::elements_of<T>(__handle)};  \
    for (int axis = 0; axis < Rank; ++axis) view.__sizes[axis] = dim_size(axis);            \
    return view;                                                                            \
  }                                                                                         \
  template <class T> auto vec() CONST { return tensor<T, 1>(); }                            \
  template <class T> auto matrix() CONST { return tensor<T, 2>(); }                         \
  template <class T> Eigen::__TensorMap<CONST T, 0, long> scalar() CONST {                  \
    return {__cudalint::elements_of<T>(__handle)};                                          \
  }                                                                                         \
  template <class T> Eigen::__TensorMap<CONST T, 1, long> flat() CONST {                    \
    return {__cudalint::elements_of<T>(__handle), {NumElements()}};                         \
  }                                                                                         \
  template <class T, int Rank = 2>                                                          \
  Eigen::__TensorMap<CONST T, Rank, long> flat_inner_dims() CONST;                          \
  template <class T, int Rank = 2>                                                          \
  Eigen::__TensorMap<CONST T, Rank, long> flat_outer_dims() CONST;                          \
  template <class T, int Rank>                                                              \
  Eigen::__TensorMap<CONST T, Rank, long> shaped(__cudalint::size_list sizes) CONST {       \
    CONST Tensor same = {__cudalint::tensor_view(__handle, sizes.items, sizes.count)};      \
    return same.template tensor<T, Rank>();                                                 \
  }

struct Tensor {
  __cudalint::tensor __handle;

  int dims() const { return __cudalint::tensor_rank(__handle); }
  int64 dim_size(int axis) const { return __cudalint::tensor_size(__handle, axis); }
  int64 NumElements() const { return __cudalint::tensor_count(__handle); }
  TensorShape shape() const {
    TensorShape own;
    own.__handle = __handle;
    return own;
  }
  bool IsSameSize(Tensor other) const { return shape() == other.shape(); }
  DataType dtype() const;
  size_t TotalBytes() const;
  void *data() const { return __cudalint::elements_of<void>(__handle); }
  __CUDALINT_TENSOR_VIEWS()
  __CUDALINT_TENSOR_VIEWS(const)
};

struct AllocatorAttributes {
  void set_on_host(bool), set_gpu_compatible(bool);
  __cudalint::unsized __contents;
};

struct OpKernelConstruction {
  __cudalint::unsized __contents;
  template <class T> Status GetAttr(const char *name, T *value) const;
};

struct OpKernelContext {
  __cudalint::unsized __contents;

  int num_inputs() const, num_outputs() const;
  Tensor input(int index) const, mutable_input(int index, bool is_locked) const;
  template <class Device> const Device &eigen_device() const;
  const Eigen::GpuDevice &eigen_gpu_device() const;
  Status status() const;
  void SetStatus(Status) const, set_output(int index, const Tensor &) const;

  // The registration may keep a tensor on the host, so its device is not known.
  Status allocate_temp(DataType, TensorShape shape, Tensor *made, AllocatorAttributes = {}) const {
    made->__handle = __cudalint::tensor_make_like(shape.__handle, __cudalint::opaque<int>(),
                                                  __cudalint::opaque<int>());
    return {};
  }
  template <class Which>
  Status allocate_output(Which, TensorShape shape, Tensor **made, AllocatorAttributes = {}) const {
    *made = new Tensor;
    return allocate_temp(DT_INVALID, shape, *made);
  }
  Status forward_input_or_allocate_output(std::initializer_list<int>, int index, TensorShape shape,
                                          Tensor **made, int *forwarded = nullptr) const {
    if (forwarded) *forwarded = __cudalint::opaque<int>();
    return allocate_output(index, shape, made);
  }
};

}  // namespace tensorflow

#pragma clang force_cuda_host_device end

// These are for the host alone, or an op's methods would not override them.
namespace tensorflow {
struct OpKernel {
  explicit OpKernel(OpKernelConstruction *) {}
  virtual ~OpKernel() {}
  virtual void Compute(OpKernelContext *) {}
};
struct AsyncOpKernel : OpKernel {
  using OpKernel::OpKernel;
  using DoneCallback = std::function<void()>;
  virtual void ComputeAsync(OpKernelContext *, DoneCallback) = 0;
};
}  // namespace tensorflow

// Registering an op makes one and runs it, so that its constructor's checks count.
#define REGISTER_KERNEL_BUILDER(builder, ...) __CUDALINT_REGISTER(__COUNTER__, __VA_ARGS__)
#define __CUDALINT_REGISTER(number, ...) __CUDALINT_RUN_OP(number, __VA_ARGS__)
#define __CUDALINT_RUN_OP(number, ...)                                        \
  void registered_op_##number(::tensorflow::OpKernelConstruction *attributes, \
                              ::tensorflow::OpKernelContext *context) {       \
    __VA_ARGS__ op(attributes);                                               \
    op.Compute(context);                                                      \
  }

#define TF_CALL_half(each) each(Eigen::half)
#define TF_CALL_bfloat16(each) each(::tensorflow::bfloat16)
#define TF_CALL_float(each) each(float)
#define TF_CALL_double(each) each(double)
#define TF_CALL_bool(each) each(bool)
#define TF_CALL_int8(each) each(::tensorflow::int8)
#define TF_CALL_uint8(each) each(::tensorflow::uint8)
#define TF_CALL_int32(each) each(::tensorflow::int32)
#define TF_CALL_int64(each) each(::tensorflow::int64)
// Each list is cut to a few of its types, of different sizes.
#define TF_CALL_GPU_NUMBER_TYPES_NO_HALF(each) each(float) each(double)
#define TF_CALL_GPU_NUMBER_TYPES(each) each(float) each(double) each(Eigen::half)
#define TF_CALL_GPU_ALL_TYPES TF_CALL_GPU_NUMBER_TYPES
#define TF_CALL_FLOAT_TYPES TF_CALL_GPU_NUMBER_TYPES
#define TF_CALL_REAL_NUMBER_TYPES TF_CALL_GPU_NUMBER_TYPES
#define TF_CALL_NUMBER_TYPES TF_CALL_GPU_NUMBER_TYPES
#define TF_CALL_INTEGRAL_TYPES(each) TF_CALL_int32(each) TF_CALL_int64(each)
