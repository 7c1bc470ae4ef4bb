// PyTorch's tensor, and the functions that make one. An operation without a body gives a tensor
// that is as much an input as a parameter is.
#pragma once
#pragma clang system_header
#include "torch_accessors.h"
#include "torch_types.h"
#pragma clang force_cuda_host_device begin

// Projects declare `at::Tensor` ahead, so each name is in its real namespace.
namespace at {

using namespace c10;
namespace native {}
namespace indexing {
constexpr int None = 0, Ellipsis = 0;
struct Slice {
  template <class... Bounds> Slice(const Bounds &...) {}
};
}  // namespace indexing

#define __CUDALINT_OPERATIONS(F)                                                               \
  F(sum) F(mean) F(max) F(min) F(abs) F(sqrt) F(exp) F(log) F(pow) F(add) F(sub) F(mul) F(div) \
  F(mm) F(bmm) F(matmul) F(addmm) F(cumsum) F(argsort) F(argmax) F(nonzero) F(select) F(slice) \
  F(index_select) F(masked_select) F(gather) F(clamp) F(any) F(all) F(expand_as)               \
  F(repeat_interleave) F(softmax) F(sigmoid) F(lt) F(le) F(gt) F(ge) F(eq) F(ne) F(masked_fill)
#define __CUDALINT_REARRANGEMENTS(F) F(transpose) F(t) F(squeeze) F(unsqueeze)
#define __CUDALINT_ANY(name) template <class... Arguments> Tensor name(const Arguments &...)
#define __CUDALINT_SHAPED(name) \
  template <class... Arguments> Tensor name(IntArrayRef, const Arguments &...)
#define __CUDALINT_IN_PLACE(name)                                          \
  template <class... Arguments> Tensor &name(const Arguments &...) const { \
    return const_cast<Tensor &>(*this);                                    \
  }

struct Tensor;
inline Tensor __wrapped(__cudalint::tensor);

struct Tensor {
  __cudalint::tensor __handle;

  int64_t dim() const { return __cudalint::tensor_rank(__handle); }
  int64_t ndimension() const { return dim(); }
  int64_t numel() const { return __cudalint::tensor_count(__handle); }
  int64_t size(int64_t axis) const { return __cudalint::tensor_size(__handle, axis); }
  int64_t stride(int64_t axis) const { return __cudalint::tensor_stride(__handle, axis); }
  int64_t sym_size(int64_t axis) const { return size(axis); }
  IntArrayRef sizes() const { return IntArrayRef(__cudalint::tensor_sizes(__handle), dim()); }
  IntArrayRef strides() const { return IntArrayRef(__cudalint::tensor_strides(__handle), dim()); }

  ScalarType scalar_type() const { return ScalarType(__cudalint::tensor_type(__handle)); }
  TypeMeta dtype() const { return scalar_type(); }
  int64_t element_size() const { return elementSize(scalar_type()); }
  int64_t itemsize() const { return element_size(); }
  int64_t nbytes() const { return numel() * element_size(); }
  Device device() const { return DeviceType(__cudalint::tensor_device(__handle)); }
  bool is_cuda() const { return __cudalint::tensor_device(__handle) == int(kCUDA); }
  bool is_cpu() const { return __cudalint::tensor_device(__handle) == int(kCPU); }
  TensorOptions options() const {
    return TensorOptions(__cudalint::tensor_type(__handle), __cudalint::tensor_device(__handle));
  }
  TensorOptions type() const { return options(); }
  bool defined() const { return __cudalint::tensor_is_defined(__handle); }

  int64_t get_device() const, get_device_index() const, storage_offset() const;
  bool requires_grad() const, is_floating_point() const, is_complex() const, is_pinned() const;
  bool is_contiguous(MemoryFormat = MemoryFormat::Contiguous) const, is_sparse() const;
  bool is_non_overlapping_and_dense() const, is_same(const Tensor &) const;
  bool is_same_size(const Tensor &other) const { return sizes() == other.sizes(); }
  MemoryFormat suggest_memory_format() const;
  template <class Stream> void record_stream(Stream) const;

  template <class T> T *data_ptr() const { return __cudalint::tensor_data<T>(__handle, sizeof(T)); }
  template <class T> T *data() const { return data_ptr<T>(); }
  template <class T> T *mutable_data_ptr() const { return data_ptr<T>(); }
  template <class T> const T *const_data_ptr() const { return data_ptr<T>(); }
  void *data_ptr() const { return __cudalint::tensor_data<void>(__handle, 0); }
  void *mutable_data_ptr() const { return data_ptr(); }
  const void *const_data_ptr() const { return data_ptr(); }
  template <class T> T item() const;
  Scalar item() const;
  __CUDALINT_ACCESSOR(accessor, int64_t)
  __CUDALINT_ACCESSOR(packed_accessor, int64_t)
  __CUDALINT_ACCESSOR(generic_packed_accessor, int64_t)
  __CUDALINT_ACCESSOR(packed_accessor32, int32_t)
  __CUDALINT_ACCESSOR(packed_accessor64, int64_t)

  // New memory.
  Tensor new_empty(IntArrayRef sizes, TensorOptions options = TensorOptions()) const {
    return __wrapped(__cudalint::tensor_make(__handle, sizes.__items, sizes.__count,
                                             options.__type, options.__device));
  }
  Tensor new_zeros(IntArrayRef sizes, TensorOptions options = TensorOptions()) const {
    return new_empty(sizes, options);
  }
  Tensor new_ones(IntArrayRef sizes, TensorOptions options = TensorOptions()) const {
    return new_empty(sizes, options);
  }
  Tensor new_full(IntArrayRef sizes, Scalar, TensorOptions options = TensorOptions()) const {
    return new_empty(sizes, options);
  }
  Tensor to(TensorOptions options, bool non_blocking = false, bool copy = false,
            MemoryFormat = MemoryFormat::Preserve) const {
    return __wrapped(__cudalint::tensor_make_like(__handle, options.__type, options.__device));
  }
  Tensor to(Device device, ScalarType type, bool non_blocking = false, bool copy = false) const {
    return to(TensorOptions(int(type), int(device.__type)));
  }
  Tensor to(const Tensor &other) const { return to(other.options()); }
  Tensor type_as(const Tensor &other) const { return to(other.options()); }
  Tensor toType(ScalarType type) const { return to(type); }
  Tensor clone(MemoryFormat format = MemoryFormat::Preserve) const { return to(format); }
  Tensor cpu() const { return to(kCPU); }
  Tensor cuda() const { return to(kCUDA); }
  Tensor pin_memory() const { return to(TensorOptions().pinned_memory(true)); }

  // The same elements in another shape.
  Tensor view(IntArrayRef sizes) const {
    return __wrapped(__cudalint::tensor_view(__handle, sizes.__items, sizes.__count));
  }
  Tensor reshape(IntArrayRef sizes) const { return view(sizes); }
  Tensor view_as(const Tensor &other) const { return view(other.sizes()); }
  Tensor reshape_as(const Tensor &other) const { return view(other.sizes()); }
  Tensor flatten() const { return view(-1); }
  Tensor __rearranged() const { return __wrapped(__cudalint::tensor_rearranged(__handle)); }
  Tensor flatten(int64_t first, int64_t last = -1) const { return __rearranged(); }
  Tensor permute(IntArrayRef) const { return __rearranged(); }
#define __CUDALINT_REARRANGING(name)                                             \
  __CUDALINT_ANY(name) const { return __rearranged(); }                          \
  template <class... Arguments> Tensor &name##_(const Arguments &...) const {    \
    return set_(__rearranged());                                                 \
  }
  __CUDALINT_REARRANGEMENTS(__CUDALINT_REARRANGING)

  // Another length along one axis.
  Tensor __with_size(int64_t axis, int64_t size) const {
    return __wrapped(__cudalint::tensor_with_size(__handle, axis, size));
  }
  Tensor narrow(int64_t axis, int64_t, int64_t length) const { return __with_size(axis, length); }

  // These change the tensor for all who hold it.
  Tensor &set_(const Tensor &other) const {
    __cudalint::tensor_become(__handle, other.__handle);
    return const_cast<Tensor &>(*this);
  }
  void set_data(const Tensor &other) const { set_(other); }
  Tensor &resize_(IntArrayRef sizes, MemoryFormat = MemoryFormat::Contiguous) const {
    return set_(new_empty(sizes));
  }
  Tensor &resize_as_(const Tensor &other) const { return resize_(other.sizes()); }

  __CUDALINT_ANY(contiguous) const { return *this; }
  const Tensor *expect_contiguous(MemoryFormat = MemoryFormat::Contiguous) const { return this; }
  __CUDALINT_ANY(detach) const { return *this; }
  __CUDALINT_IN_PLACE(zero_)
  __CUDALINT_IN_PLACE(fill_)
  __CUDALINT_IN_PLACE(copy_)
  __CUDALINT_IN_PLACE(add_)
  __CUDALINT_IN_PLACE(sub_)
  __CUDALINT_IN_PLACE(mul_)
  __CUDALINT_IN_PLACE(div_)
  __CUDALINT_IN_PLACE(addmm_)
  __CUDALINT_IN_PLACE(clamp_)
  __CUDALINT_IN_PLACE(masked_fill_)
  __CUDALINT_IN_PLACE(operator+=)
  __CUDALINT_IN_PLACE(operator-=)
  __CUDALINT_IN_PLACE(operator*=)
  __CUDALINT_IN_PLACE(operator/=)

#define __CUDALINT_METHOD(name) __CUDALINT_ANY(name) const;
  __CUDALINT_OPERATIONS(__CUDALINT_METHOD)
  __CUDALINT_SHAPED(expand) const;
  __CUDALINT_SHAPED(repeat) const;
  Tensor view(ScalarType) const, index(std::initializer_list<Scalar>) const;
  const Tensor &index_put_(std::initializer_list<Scalar>, Scalar) const;
  Tensor operator[](Scalar) const, operator-() const;
  template <class... Arguments> std::tuple<Tensor, Tensor> sort(const Arguments &...) const;
  template <class... Arguments> std::tuple<Tensor, Tensor> topk(const Arguments &...) const;
  std::vector<Tensor> chunk(int64_t count, int64_t axis = 0) const, unbind(int64_t axis = 0) const;
  std::vector<Tensor> split(int64_t size, int64_t axis = 0) const;
};
using TensorBase = Tensor;
using TensorList = ArrayRef<Tensor>;
inline Tensor __wrapped(__cudalint::tensor handle) { return {handle}; }
inline Device device_of(const Tensor &tensor) { return tensor.device(); }
inline int64_t numel(const Tensor &tensor) { return tensor.numel(); }
inline Tensor reshape(const Tensor &tensor, IntArrayRef sizes) { return tensor.view(sizes); }

// What follows the name is a further parameter, with its comma.
#define __CUDALINT_MAKER(name, ...)                                                          \
  inline Tensor name(IntArrayRef sizes, __VA_ARGS__ TensorOptions options = TensorOptions(), \
                     MemoryFormat = MemoryFormat::Contiguous) {                              \
    return __wrapped(__cudalint::tensor_make(nullptr, sizes.__items, sizes.__count,          \
                                             options.__type, options.__device));             \
  }                                                                                          \
  inline Tensor name##_like(const Tensor &model,                                             \
                            __VA_ARGS__ TensorOptions options = TensorOptions(),             \
                            MemoryFormat = MemoryFormat::Preserve) {                         \
    return model.to(options);                                                                \
  }
__CUDALINT_MAKER(empty)
__CUDALINT_MAKER(empty_symint)
__CUDALINT_MAKER(zeros)
__CUDALINT_MAKER(ones)
__CUDALINT_MAKER(rand)
__CUDALINT_MAKER(randn)
__CUDALINT_MAKER(full, Scalar, )

inline Tensor from_blob(void *memory, IntArrayRef sizes, TensorOptions options = TensorOptions()) {
  return __wrapped(__cudalint::tensor_over(memory, sizes.__items, sizes.__count, options.__type,
                                           options.__device));
}
Tensor from_blob(void *, IntArrayRef, IntArrayRef strides, TensorOptions = TensorOptions());
Tensor empty_strided(IntArrayRef, IntArrayRef strides, TensorOptions = TensorOptions());
inline Tensor narrow(const Tensor &whole, int64_t axis, int64_t start, int64_t length) {
  return whole.narrow(axis, start, length);
}
inline Tensor cat(TensorList parts, int64_t axis = 0) {
  int64_t size = 0;
  for (size_t at = 0; at < parts.size(); ++at) size += parts[at].size(axis);
  return parts[0].__with_size(axis, size);
}
// The widths come in pairs, from the last axis on.
inline Tensor constant_pad_nd(Tensor padded, IntArrayRef widths, Scalar = 0) {
  for (int64_t pair = 0; pair < widths.size() / 2; ++pair) {
    int64_t added = widths[2 * pair] + widths[2 * pair + 1];
    padded = padded.__with_size(-1 - pair, padded.size(-1 - pair) + added);
  }
  return padded;
}
Tensor stack(TensorList, int64_t axis = 0);
template <class T> Tensor tensor(std::initializer_list<T>, TensorOptions = TensorOptions());
__CUDALINT_ANY(tensor);
__CUDALINT_ANY(arange);
template <class... Arguments> std::tuple<Tensor, Tensor> _unique(const Arguments &...);
template <class... Arguments> std::tuple<Tensor, Tensor, Tensor> unique_dim(const Arguments &...);

#define __CUDALINT_TENSOR_OPERATOR(op) \
  Tensor operator op(const Tensor &, Scalar), operator op(double, const Tensor &);
__CUDALINT_TENSOR_OPERATOR(+)
__CUDALINT_TENSOR_OPERATOR(-)
__CUDALINT_TENSOR_OPERATOR(*)
__CUDALINT_TENSOR_OPERATOR(/)
__CUDALINT_TENSOR_OPERATOR(<)
__CUDALINT_TENSOR_OPERATOR(<=)
__CUDALINT_TENSOR_OPERATOR(>)
__CUDALINT_TENSOR_OPERATOR(>=)
__CUDALINT_TENSOR_OPERATOR(==)
__CUDALINT_TENSOR_OPERATOR(!=)

// The first parameter keeps `min` and its kin from taking numbers under `using namespace at`.
#define __CUDALINT_FUNCTION(name) \
  template <class... Arguments> Tensor name(const Tensor &, const Arguments &...);
__CUDALINT_OPERATIONS(__CUDALINT_FUNCTION)
__CUDALINT_REARRANGEMENTS(__CUDALINT_FUNCTION)
__CUDALINT_FUNCTION(flatten)
__CUDALINT_FUNCTION(mm_out)
template <class... Rest> std::tuple<Tensor, Tensor> sort(const Tensor &, const Rest &...);
template <class... Rest> std::tuple<Tensor, Tensor> topk(const Tensor &, const Rest &...);

}  // namespace at

#pragma clang force_cuda_host_device end
