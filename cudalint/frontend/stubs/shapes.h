// What the tensors of TensorFlow, PaddlePaddle and XLA share, in the terms made for PyTorch's.
#pragma once
#pragma clang system_header
#include "std_vector.h"
#include "torch_primitives.h"
#pragma clang force_cuda_host_device begin

namespace __cudalint {

// A list of sizes, in the ways that code writes one.
struct size_list {
  const long *items;
  long count;
  size_list(const long *first, long length) : items(first), count(length) {}
  size_list(std::initializer_list<long> sizes) : items(sizes.begin()), count(sizes.size()) {}
  size_list(const std::vector<long> &sizes) : items(sizes.data()), count(sizes.size()) {}
};

// The data is asked of a view, since the `torch` rules are about the data of an argument itself.
template <class T> T *elements_of(tensor handle) {
  if constexpr (__is_void(T)) return tensor_data<T>(tensor_rearranged(handle), 0);
  else return tensor_data<T>(tensor_rearranged(handle), sizeof(T));
}

inline bool have_one_shape(tensor one, tensor other) {
  return tensor_lists_equal(tensor_sizes(one), tensor_rank(one), tensor_sizes(other),
                            tensor_rank(other));
}

}  // namespace __cudalint

// A 16-bit float that is made explicitly. Its size matters; its value never does.
#define __CUDALINT_SHORT_OPERATOR(T, op) \
  friend T operator op(T, T);            \
  T &operator op##=(T by) { return *this = *this op by; }
#define __CUDALINT_SHORT_FLOAT(T)                                             \
  struct T {                                                                  \
    unsigned short x;                                                         \
    T() = default;                                                            \
    template <class From> explicit T(From);                                   \
    operator float() const;                                                   \
    T operator-() const;                                                      \
    __CUDALINT_SHORT_OPERATOR(T, +) __CUDALINT_SHORT_OPERATOR(T, -)           \
    __CUDALINT_SHORT_OPERATOR(T, *) __CUDALINT_SHORT_OPERATOR(T, /)           \
  };

#pragma clang force_cuda_host_device end
