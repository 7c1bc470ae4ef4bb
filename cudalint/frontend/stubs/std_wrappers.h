// Types that hold a value: optionals, smart pointers and atomics.
//
// Mentioned as: optional nullopt unique_ptr shared_ptr make_unique make_shared atomic
#pragma once
#pragma clang system_header
#include "std_tuple.h"
#pragma clang force_cuda_host_device begin

namespace std {

struct nullopt_t {};
constexpr nullopt_t nullopt;

template <class T> struct optional {
  union { T __value; };
  bool __is_set;
  optional(nullopt_t = {}) : __is_set(false) {}
  optional(const T &value) : __value(value), __is_set(true) {}
  template <size_t Count> optional(const char (&text)[Count]) : __value(text), __is_set(true) {}
  optional(const optional &other) : __value(other.__value), __is_set(other.__is_set) {}
  bool has_value() const { return __is_set; }
  explicit operator bool() const { return __is_set; }
  T &value() const { return const_cast<T &>(__value); }
  T &operator*() const { return value(); }
  T *operator->() const { return &value(); }
  T value_or(const T &fallback) const { return __is_set ? __value : fallback; }
};

template <class Held, class Deleter = void> struct unique_ptr {
  using T = remove_extent_t<Held>;
  T *__pointer;
  unique_ptr(T *pointer = nullptr) : __pointer(pointer) {}
  template <class Function> unique_ptr(T *pointer, Function) : __pointer(pointer) {}
  template <class Other, class D>
  unique_ptr(const unique_ptr<Other, D> &other) : __pointer(other.get()) {}
  T *get() const { return __pointer; }
  T *operator->() const { return __pointer; }
  auto &operator*() const { return *__pointer; }
  auto &operator[](size_t index) const { return __pointer[index]; }
  explicit operator bool() const { return __pointer; }
  bool operator==(nullptr_t) const { return !__pointer; }
  bool operator!=(nullptr_t) const { return __pointer; }
  // Whatever the deleter is, it is taken to free the memory.
  void reset(T *pointer = nullptr) {
    __cudalint::release(__pointer);
    __pointer = pointer;
  }
  template <class Function> void reset(T *pointer, Function) { reset(pointer); }
  void swap(unique_ptr &other) { std::swap(__pointer, other.__pointer); }
  unique_ptr(const unique_ptr &) = default;
  unique_ptr &operator=(const unique_ptr &other) { return reset(other.__pointer), *this; }
  unique_ptr(unique_ptr &&other) : __pointer(other.release()) {}
  unique_ptr &operator=(unique_ptr &&other) { return reset(other.release()), *this; }
  T *release() {
    T *pointer = __pointer;
    __pointer = nullptr;
    return pointer;
  }
};
template <class T> using shared_ptr = unique_ptr<T>;
template <class T, class From> shared_ptr<T> static_pointer_cast(const shared_ptr<From> &from) {
  return static_cast<T *>(from.get());
}

template <class T, class... Arguments> unique_ptr<T> make_unique(Arguments &&...arguments) {
  if constexpr (__is_array(T)) return new remove_extent_t<T>[(arguments, ...)];
  else return new T(static_cast<Arguments &&>(arguments)...);
}
template <class T, class... Arguments> shared_ptr<T> make_shared(Arguments &&...arguments) {
  return std::make_unique<T>(static_cast<Arguments &&>(arguments)...);
}

enum memory_order {
  memory_order_relaxed,
  memory_order_consume,
  memory_order_acquire,
  memory_order_release,
  memory_order_acq_rel,
  memory_order_seq_cst,
};
template <class T> struct atomic {
  T __value;
  atomic(T = T());
  operator T() const;
  T load(memory_order = {}) const, operator++(), operator++(int), operator--(), operator+=(T);
  T fetch_add(T, memory_order = {}), fetch_sub(T, memory_order = {}),
      exchange(T, memory_order = {});
  void store(T, memory_order = {});
  T operator--(int), operator-=(T);
  template <class... Orders> bool compare_exchange_strong(T &expected, T desired, Orders...) {
    return store(desired), expected = __cudalint::opaque<T>(), __cudalint::opaque<bool>();
  }
  template <class... Orders> bool compare_exchange_weak(T &expected, T desired, Orders...) {
    return compare_exchange_strong(expected, desired);
  }
};

}  // namespace std

#pragma clang force_cuda_host_device end
