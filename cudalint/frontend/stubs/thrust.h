// Thrust's vectors and pointers. Iterators are plain pointers.
//
// Mentioned as: thrust
// Replaces: thrust/
#pragma once
#pragma clang system_header
#include "std_algorithm.h"
#include "std_vector.h"
#pragma clang force_cuda_host_device begin

namespace thrust {

using std::pair, std::make_pair, std::min, std::max, std::swap;
using std::plus, std::multiplies, std::less, std::greater;

template <class T> using host_vector = std::vector<T>;

template <class T> struct device_ptr {
  T *__pointer;
  device_ptr(T *pointer = nullptr) : __pointer(pointer) {}
  T *get() const { return __pointer; }
  device_ptr operator+(ptrdiff_t count) const { return __pointer + count; }
};
template <class T> T *raw_pointer_cast(T *pointer) { return pointer; }
template <class T> T *raw_pointer_cast(device_ptr<T> pointer) { return pointer.get(); }
template <class T> device_ptr<T> device_pointer_cast(T *pointer) { return pointer; }

template <class T> struct device_vector {
  T *__items;
  size_t __count;
  device_vector(size_t count = 0, const T & = T()) { resize(count); }
  device_vector(const host_vector<T> &other) { resize(other.size()); }
  template <class From> device_vector(From *first, From *last) { resize(last - first); }
  operator host_vector<T>() const { return host_vector<T>(__count); }
  size_t size() const { return __count; }
  bool empty() const { return __count == 0; }
  device_ptr<T> data() const { return __items; }
  T *begin() const { return __items; }
  T *end() const { return __items + __count; }
  // The host may index it, and that is no access to device memory.
  T &operator[](size_t) const { return *__cudalint::opaque<T *>(); }
  void resize(size_t count, const T & = T()) {
    cudaMalloc(&__items, count * sizeof(T));
    cudaMemset(__items, 0, count * sizeof(T));
    __count = count;
  }
};

struct __policy {
  __policy on(cudaStream_t) const;
};
constexpr __policy host, device, seq;
namespace cuda {
constexpr __policy par;
}

#define __CUDALINT_THRUST(name) template <class... Arguments> void name(Arguments...);
__CUDALINT_THRUST(copy)
__CUDALINT_THRUST(fill)
__CUDALINT_THRUST(sequence)
__CUDALINT_THRUST(transform)
__CUDALINT_THRUST(for_each)
__CUDALINT_THRUST(sort)
__CUDALINT_THRUST(sort_by_key)
__CUDALINT_THRUST(stable_sort_by_key)
__CUDALINT_THRUST(inclusive_scan)
__CUDALINT_THRUST(exclusive_scan)
template <class T, class... Rest> T reduce(const T *first, Rest...);
template <class T, class... Rest> T reduce(device_ptr<T> first, Rest...);
template <class T, class... Rest> T reduce(__policy, const T *first, Rest...);

}  // namespace thrust

#pragma clang force_cuda_host_device end
