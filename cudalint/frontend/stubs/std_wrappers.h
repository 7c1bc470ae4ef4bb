// Types that hold a value: tuples, optionals, smart pointers and atomics.
//
// Mentioned as: tuple make_tuple tie optional nullopt unique_ptr shared_ptr make_unique
//   make_shared atomic
#pragma once
#pragma clang system_header
#include "std.h"
#pragma clang force_cuda_host_device begin

namespace std {

// Plain fields, so that a structured binding needs no `get`.
template <class... Types> struct tuple;
template <class A> struct tuple<A> { A __0; };
template <class A, class B> struct tuple<A, B> {
  A __0;
  B __1;
  template <class Other> void operator=(const Other &other) { __0 = other.__0, __1 = other.__1; }
  template <class C, class D> void operator=(const pair<C, D> &p) { __0 = p.first, __1 = p.second; }
};
template <class A, class B, class C> struct tuple<A, B, C> {
  A __0;
  B __1;
  C __2;
  template <class Other> void operator=(const Other &other) {
    __0 = other.__0, __1 = other.__1, __2 = other.__2;
  }
};
template <class A, class B, class C, class D> struct tuple<A, B, C, D> {
  A __0;
  B __1;
  C __2;
  D __3;
  template <class Other> void operator=(const Other &other) {
    __0 = other.__0, __1 = other.__1, __2 = other.__2, __3 = other.__3;
  }
};
template <class A, class B, class C, class D, class E> struct tuple<A, B, C, D, E> {
  A __0; B __1; C __2; D __3; E __4;
  template <class Other> void operator=(const Other &other) {
    __0 = other.__0, __1 = other.__1, __2 = other.__2, __3 = other.__3, __4 = other.__4;
  }
};
struct __ignored {
  template <class T> void operator=(const T &) const {}
};
constexpr __ignored ignore;
template <class... Types> constexpr tuple<Types...> make_tuple(Types... values) {
  return {values...};
}
template <class... Types> constexpr tuple<Types &...> tie(Types &...places) { return {places...}; }

template <size_t Index, class... Types> constexpr auto &get(const tuple<Types...> &whole) {
  auto &values = const_cast<tuple<Types...> &>(whole);
  if constexpr (Index == 0) return values.__0;
  else if constexpr (Index == 1) return values.__1;
  else if constexpr (Index == 2) return values.__2;
  else if constexpr (Index == 3) return values.__3;
  else return values.__4;
}
template <size_t Index, class A, class B> constexpr auto &get(const pair<A, B> &values) {
  if constexpr (Index == 0) return values.first;
  else return values.second;
}

template <class Callable, class Tuple, size_t... Indices>
constexpr decltype(auto) __apply(Callable &callable, const Tuple &values,
                                 index_sequence<Indices...>) {
  return std::invoke(callable, std::get<Indices>(values)...);
}
template <class Callable, class... Types>
constexpr decltype(auto) apply(Callable &&callable, const tuple<Types...> &values) {
  return std::__apply(callable, values, make_index_sequence<sizeof...(Types)>());
}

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
};

}  // namespace std

#pragma clang force_cuda_host_device end
