// Thrust's vectors, pointers and iterators. What its algorithms compute is not known.
//
// Mentioned as: thrust
// Replaces: thrust/
#pragma once
#pragma clang system_header
#include "std_algorithm.h"
#include "std_vector.h"
#include "std_wrappers.h"
#pragma clang force_cuda_host_device begin

namespace thrust {

using std::pair, std::make_pair, std::min, std::max, std::swap, std::distance;
using std::plus, std::multiplies, std::less, std::greater;
using std::tuple, std::make_tuple, std::tie, std::get;

template <class T, class Allocator = std::allocator<T>>
using host_vector = std::vector<T, Allocator>;

template <class T> struct device_ptr;

// The host may use an element: Thrust copies it, and that is no access to device memory.
template <class T> struct device_reference {
  using __value = std::remove_const_t<T>;
  T *__pointer;
  device_ptr<T> operator&() const { return __pointer; }
  operator __value() const {
    return __cudalint::is_on_device() ? *__pointer : __cudalint::opaque<__value>();
  }
  const device_reference &operator=(const __value &value) const {
    if (__cudalint::is_on_device()) *__pointer = value;
    return *this;
  }
  const device_reference &operator=(const device_reference &other) const {
    return *this = __value(other);
  }
  void operator+=(const __value &step) const { *this = __value(*this) + step; }
  void operator-=(const __value &step) const { *this = __value(*this) - step; }
  void operator*=(const __value &factor) const { *this = __value(*this) * factor; }
};

// It serves as the iterator of a vector too.
template <class T> struct device_ptr {
  using value_type = std::remove_const_t<T>;
  T *__pointer;
  device_ptr(T *pointer = nullptr) : __pointer(pointer) {}
  template <class Other> device_ptr(device_ptr<Other> other) : __pointer(other.get()) {}
  T *get() const { return __pointer; }
  device_ptr base() const { return *this; }
  device_reference<T> operator*() const { return {__pointer}; }
  device_reference<T> operator[](ptrdiff_t index) const { return {__pointer + index}; }
  device_ptr operator+(ptrdiff_t count) const { return __pointer + count; }
  device_ptr operator-(ptrdiff_t count) const { return __pointer - count; }
  device_ptr &operator+=(ptrdiff_t count) { return *this = *this + count; }
  device_ptr &operator++() { return *this += 1; }
  template <class U> ptrdiff_t operator-(device_ptr<U> to) const { return __pointer - to.get(); }
  template <class U> bool operator==(device_ptr<U> to) const { return __pointer == to.get(); }
  template <class U> bool operator!=(device_ptr<U> to) const { return __pointer != to.get(); }
};
template <class T> T *raw_pointer_cast(T *pointer) { return pointer; }
template <class T> T *raw_pointer_cast(device_ptr<T> pointer) { return pointer.get(); }
template <class T> device_ptr<T> device_pointer_cast(T *pointer) { return pointer; }

template <class T> device_ptr<T> device_malloc(size_t count) {
  return (T *)__cudalint::allocate(__cudalint::device, count * sizeof(T));
}
template <class T> void device_free(device_ptr<T> memory) { __cudalint::release(memory.get()); }

template <class T> struct device_allocator {};
template <class T> struct universal_allocator {};

template <class T, class Allocator = device_allocator<T>> struct device_vector {
  using value_type = T;
  using size_type = size_t;
  using iterator = device_ptr<T>;
  using const_iterator = device_ptr<const T>;
  template <class Iterator> using __if_iterator = std::enable_if_t<!__is_arithmetic(Iterator)>;
  T *__items = nullptr;
  size_t __count = 0;

  device_vector() {}
  explicit device_vector(size_t count) { resize(count); }
  device_vector(size_t count, const T &) { resize(count); }
  device_vector(std::initializer_list<T> values) { resize(values.size()); }
  device_vector(const device_vector &other) { resize(other.size()); }
  device_vector(device_vector &&other) { swap(other); }
  template <class U, class A> device_vector(const device_vector<U, A> &from) { resize(from.size()); }
  template <class U, class A> device_vector(const std::vector<U, A> &from) { resize(from.size()); }
  template <class Iterator, class = __if_iterator<Iterator>>
  device_vector(Iterator first, Iterator last) {
    assign(first, last);
  }
  device_vector &operator=(device_vector other) {
    swap(other);
    return *this;
  }
  template <class U, class A> operator std::vector<U, A>() const {
    return std::vector<U, A>(__count);
  }

  size_t size() const { return __count; }
  size_t capacity() const { return __cudalint::opaque<size_t>(); }
  bool empty() const { return __count == 0; }
  device_ptr<T> data() const { return __items; }
  iterator begin() const { return __items; }
  iterator end() const { return __items + __count; }
  const_iterator cbegin() const { return begin(); }
  const_iterator cend() const { return end(); }
  device_reference<T> operator[](size_t index) const { return {__items + index}; }
  device_reference<T> front() const { return {__items}; }
  device_reference<T> back() const { return {__items + __count - 1}; }

  // A change of size gives new memory of exactly that size, with contents unknown.
  void resize(size_t count) {
    __release();
    __count = count;
    if (__is_same(Allocator, device_allocator<T>)) {
      cudaMalloc(&__items, count * sizeof(T));
      cudaMemset(__items, 0, count * sizeof(T));
    } else if (__is_same(Allocator, universal_allocator<T>)) {
      cudaMallocManaged(&__items, count * sizeof(T));
      cudaMemset(__items, 0, count * sizeof(T));
    }
  }
  void resize(size_t count, const T &) { resize(count); }
  void assign(size_t count, const T &) { resize(count); }
  template <class Iterator, class = __if_iterator<Iterator>>
  void assign(Iterator first, Iterator last) {
    resize(last - first);
  }
  void push_back(const T &) { resize(__count + 1); }
  void pop_back() { --__count; }
  void clear() { __count = 0; }
  void reserve(size_t) { __release(); }
  void shrink_to_fit() { resize(__count); }
  template <class... Arguments> iterator insert(Arguments...) { return erase(); }
  template <class... Iterators> iterator erase(Iterators...) {
    resize(__cudalint::opaque<size_t>());
    return __cudalint::opaque<T *>();
  }
  void swap(device_vector &other) {
    std::swap(__items, other.__items);
    std::swap(__count, other.__count);
  }

  // Another allocator, or room to spare, gives memory of which nothing is known.
  void __release() {
    if (__items) cudaFree(__items);
    __items = __cudalint::opaque<T *>();
  }
};
template <class T, class Allocator = universal_allocator<T>>
using universal_vector = device_vector<T, Allocator>;

template <class T> struct counting_iterator {
  T __value;
  explicit counting_iterator(T value = T()) : __value(value) {}
  T operator*() const { return __value; }
  T operator[](ptrdiff_t index) const { return __value + index; }
  counting_iterator operator+(ptrdiff_t count) const { return counting_iterator(__value + count); }
  ptrdiff_t operator-(counting_iterator other) const { return __value - other.__value; }
};
template <class T> counting_iterator<T> make_counting_iterator(T first) {
  return counting_iterator<T>(first);
}

#define __CUDALINT_BINARY_FUNCTOR(name, result)                                              \
  template <class T = void> struct name {                                                    \
    template <class A, class B> constexpr auto operator()(A a, B b) const { return result; } \
  };
__CUDALINT_BINARY_FUNCTOR(minus, a - b)
__CUDALINT_BINARY_FUNCTOR(equal_to, a == b)
__CUDALINT_BINARY_FUNCTOR(minimum, b < a ? b : a)
__CUDALINT_BINARY_FUNCTOR(maximum, a < b ? b : a)

template <class T> struct __align__(2 * sizeof(T)) complex {
  using value_type = T;
  T __re, __im;
  complex() = default;
  complex(T real, T imaginary = T()) : __re(real), __im(imaginary) {}
  T real() const { return __re; }
  T imag() const { return __im; }
  void real(T value) { __re = value; }
  void imag(T value) { __im = value; }
  complex operator-() const;
  bool operator==(complex) const, operator!=(complex) const;
};
#define __CUDALINT_COMPLEX_OPERATOR(op)                                               \
  template <class T, class Other> complex<T> operator op(complex<T>, Other);          \
  template <class T> complex<T> operator op(__cudalint::same<T>, complex<T>);         \
  template <class T, class Other> complex<T> &operator op##=(complex<T> &to, Other by) { \
    return to = to op by;                                                             \
  }
__CUDALINT_COMPLEX_OPERATOR(+)
__CUDALINT_COMPLEX_OPERATOR(-)
__CUDALINT_COMPLEX_OPERATOR(*)
__CUDALINT_COMPLEX_OPERATOR(/)
template <class T> T abs(complex<T>);
template <class T> T norm(complex<T>);
template <class T> complex<T> conj(complex<T>);
template <class T> complex<T> exp(complex<T>);

struct __policy {
  __policy on(cudaStream_t) const;
  template <class Allocator> __policy operator()(Allocator &&) const;
};
constexpr __policy host, device, seq;
namespace cuda {
constexpr __policy par, par_nosync;
}

#define __CUDALINT_THRUST(name) template <class... Arguments> void name(Arguments...);
__CUDALINT_THRUST(copy)
__CUDALINT_THRUST(fill)
__CUDALINT_THRUST(sequence)
__CUDALINT_THRUST(transform)
__CUDALINT_THRUST(for_each)
__CUDALINT_THRUST(sort)
__CUDALINT_THRUST(stable_sort)
__CUDALINT_THRUST(sort_by_key)
__CUDALINT_THRUST(stable_sort_by_key)
__CUDALINT_THRUST(inclusive_scan)
__CUDALINT_THRUST(exclusive_scan)

// How many elements of a range are kept is up to the data.
template <class... Arguments> int __kept(Arguments...);
template <class In, class... Rest> long __kept_of(In first, In last, Rest... rest) {
  int count = __kept(first, rest...);
  $a(count <= last - first);
  return count;
}
#define __CUDALINT_ANY_POLICY(name)                                        \
  template <class... Rest> auto name(__policy, Rest... rest) { return thrust::name(rest...); }
#define __CUDALINT_COMPACTS(name)                                          \
  template <class In, class... Rest> In name(In first, In last, Rest... rest) { \
    return first + __kept_of(first, last, rest...);                        \
  }                                                                        \
  __CUDALINT_ANY_POLICY(name)
#define __CUDALINT_SELECTS(name)                                           \
  template <class In, class Out, class Test> Out name(In first, In last, Out out, Test test) { \
    return out + __kept_of(first, last, out, test);                        \
  }                                                                        \
  template <class In, class Flags, class Out, class Test>                  \
  Out name(In first, In last, Flags flags, Out out, Test test) {           \
    return out + __kept_of(first, last, flags, out, test);                 \
  }                                                                        \
  __CUDALINT_ANY_POLICY(name)
__CUDALINT_COMPACTS(remove)
__CUDALINT_COMPACTS(remove_if)
__CUDALINT_COMPACTS(unique)
__CUDALINT_COMPACTS(partition)
__CUDALINT_COMPACTS(stable_partition)
__CUDALINT_SELECTS(copy_if)
__CUDALINT_SELECTS(remove_copy_if)

template <class T, class... Rest> T reduce(const T *first, Rest...);
template <class T, class... Rest> T reduce(device_ptr<T> first, Rest...);
template <class T, class... Rest> T reduce(__policy, const T *first, Rest...);
template <class T, class... Rest> T reduce(__policy, device_ptr<T> first, Rest...);

}  // namespace thrust

#pragma clang force_cuda_host_device end
