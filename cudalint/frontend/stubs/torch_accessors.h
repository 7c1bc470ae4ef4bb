// PyTorch's accessors, which index a tensor by its sizes and strides.
#pragma once
#pragma clang system_header
#pragma clang force_cuda_host_device begin

namespace at {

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

// A method of the tensor.
#define __CUDALINT_ACCESSOR(name, Default)                                               \
  template <class T, size_t Rank, template <class> class Traits = DefaultPtrTraits,      \
            class Index = Default>                                                       \
  TensorAccessor<T, Rank, Traits, Index> name() const {                                  \
    TensorAccessor<T, Rank, Traits, Index> accessor;                                     \
    if (sizeof(Default) == 4 && numel() > INT_MAX) abort();                              \
    accessor.__data = data_ptr<T>();                                                     \
    for (size_t axis = 0; axis < Rank; ++axis) {                                         \
      accessor.__sizes[axis] = size(axis);                                               \
      accessor.__strides[axis] = stride(axis);                                           \
    }                                                                                    \
    return accessor;                                                                     \
  }

}  // namespace at

#pragma clang force_cuda_host_device end
