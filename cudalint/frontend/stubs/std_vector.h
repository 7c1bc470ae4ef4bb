// std::vector and std::array. Their iterators are pointers.
//
// Mentioned as: vector array
#pragma once
#pragma clang system_header
#include "std.h"
#pragma clang force_cuda_host_device begin

// What follows from `data()` and `size()`.
#define __CUDALINT_SEQUENCE(T)                                               \
  using value_type = T;                                                      \
  using size_type = size_t;                                                  \
  using difference_type = ptrdiff_t;                                         \
  using pointer = T *;                                                       \
  using const_pointer = const T *;                                           \
  using reference = T &;                                                     \
  using const_reference = const T &;                                         \
  using iterator = T *;                                                      \
  using const_iterator = const T *;                                          \
  constexpr bool empty() const { return size() == 0; }                       \
  constexpr const T *cbegin() const { return begin(); }                      \
  constexpr const T *cend() const { return end(); }                          \
  T *rbegin() const { return __cudalint::opaque<T *>(); }                    \
  T *rend() const { return __cudalint::opaque<T *>(); }                      \
  __CUDALINT_ELEMENTS(T, )                                                   \
  __CUDALINT_ELEMENTS(T, const)
#define __CUDALINT_ELEMENTS(T, CONST)                                        \
  constexpr CONST T *data() CONST { return __items; }                        \
  constexpr CONST T *begin() CONST { return __items; }                       \
  constexpr CONST T *end() CONST { return __items + size(); }                \
  constexpr CONST T &operator[](size_t index) CONST { return __items[index]; } \
  constexpr CONST T &at(size_t index) CONST { return __items[index]; }       \
  constexpr CONST T &front() CONST { return __items[0]; }                    \
  constexpr CONST T &back() CONST { return __items[size() - 1]; }

namespace std {

template <class T, size_t Count> struct array {
  T __items[Count];
  constexpr size_t size() const { return Count; }
  void fill(const T &) { memset(__items, 0, sizeof(__items)); }
  __CUDALINT_SEQUENCE(T)
};
template <class T, class... Rest> array(T, Rest...) -> array<T, 1 + sizeof...(Rest)>;

// For structured bindings.
template <class T> struct tuple_size;
template <size_t Index, class T> struct tuple_element;
template <class T, size_t Count>
struct tuple_size<array<T, Count>> : integral_constant<size_t, Count> {};
template <class T, size_t Count>
struct tuple_size<const array<T, Count>> : tuple_size<array<T, Count>> {};
template <size_t Index, class T, size_t Count>
struct tuple_element<Index, array<T, Count>> { using type = T; };
template <size_t Index, class T, size_t Count>
struct tuple_element<Index, const array<T, Count>> { using type = const T; };
template <size_t Index, class T, size_t Count> constexpr T &&get(const array<T, Count> &&items) {
  return const_cast<T &&>(items[Index]);
}
template <size_t Index, class T, size_t Count> constexpr T &get(const array<T, Count> &items) {
  return const_cast<T &>(items[Index]);
}

template <class T> struct allocator {
  using value_type = T;
};

template <class T, class Allocator = allocator<T>> struct vector {
  T *__items;
  size_t __count;
  size_t __room = 0;  // unused; it gives a vector its real size

  vector() : __items(nullptr), __count(0) {}
  explicit vector(size_t count) { __renew(count); }
  vector(size_t count, const T &) { __renew(count); }
  vector(initializer_list<T> values) { __copy(values.begin(), values.size()); }
  vector(const vector &other) { __copy(other.__items, other.__count); }
  vector(vector &&other) : __items(other.__items), __count(other.__count) {
    other.__items = nullptr, other.__count = 0;
  }
  template <class From> vector(From *first, From *last) { __renew(last - first); }
  template <class Iterator, class = decltype(&Iterator::base)>  // Thrust's
  vector(Iterator first, Iterator last) : vector(last - first) {}
  vector &operator=(vector other) {
    swap(other);
    return *this;
  }

  size_t size() const { return __count; }
  size_t capacity() const { return __cudalint::opaque<size_t>(); }
  __CUDALINT_SEQUENCE(T)

  // A change of size gives new memory of exactly that size, with contents unknown but for pointers.
  void __renew(size_t count) {
    __items = __allocate(count);
    __count = count;
  }
  void resize(size_t count) {
    const T *earlier = __items;
    __renew(count);
    if constexpr (__is_pointer(T)) __cudalint::inherit(__items, earlier);
  }
  void resize(size_t count, const T &) { resize(count); }
  void assign(size_t count, const T &) { __renew(count); }
  template <class From> void assign(From *first, From *last) { __renew(last - first); }
  void push_back(const T &value) {
    const T *earlier = __items;
    __renew(__count + 1);
    __cudalint::inherit(__items, earlier);
    back() = value;
  }
  template <class... Arguments> T &emplace_back(const Arguments &...arguments) {
    if constexpr (__is_trivially_copyable(T) && __is_constructible(T, const Arguments &...) &&
                  __is_assignable(T &, const T &))
      push_back(T(arguments...));
    else resize(__count + 1);
    return back();
  }
  void pop_back() { --__count; }
  void clear() { __count = 0; }
  void reserve(size_t) { __items = __cudalint::opaque<T *>(); }
  void shrink_to_fit() {}
  template <class... Arguments> T *insert(const T *place, const Arguments &...) {
    return erase(place);
  }
  T *insert(const T *place, initializer_list<T>) { return erase(place); }
  T *erase(const T *first, const T *last = nullptr) {
    __renew(__cudalint::opaque<size_t>());
    __cudalint::inherit(__items, __cudalint::opaque<T *>());
    return __cudalint::opaque<T *>();
  }
  void swap(vector &other) {
    std::swap(__items, other.__items);
    std::swap(__count, other.__count);
  }
  bool operator==(const vector &) const, operator!=(const vector &) const;

  // Another allocator may give any kind of memory, managed for instance.
  static T *__allocate(size_t count) {
    if (!__is_same(Allocator, allocator<T>)) return __allocate_by<Allocator>(count, 0);
    return (T *)calloc(count, sizeof(*__items));  // unlike `sizeof(T)`, it shows an unknown type
  }
  // One with a state, such as an arena's, is not followed.
  template <class Own>
  static auto __allocate_by(size_t count, int)
      -> enable_if_t<__is_empty(Own), decltype(static_cast<T *>(Own().allocate(count)))> {
    return Own().allocate(count);
  }
  template <class> static T *__allocate_by(size_t, ...) { return __cudalint::opaque<T *>(); }
  void __copy(const T *from, size_t count) {
    __items = (T *)memcpy(__allocate(count), from, count * sizeof(*from));
    __count = count;
  }
};

// Appending through it leaves the container's size unknown.
template <class Container> typename Container::value_type *back_inserter(Container &container) {
  container.erase(container.begin());
  return __cudalint::opaque<typename Container::value_type *>();
}

}  // namespace std

#pragma clang force_cuda_host_device end
