// What is done with whole tuples: they are compared, joined and spread over arguments.
//
// Mentioned as: tuple make_tuple tie forward_as_tuple tuple_cat piecewise_construct
#pragma once
#pragma clang system_header
#include "std_tuple.h"
#pragma clang force_cuda_host_device begin

namespace std {

struct piecewise_construct_t {};
constexpr piecewise_construct_t piecewise_construct;

template <class... Types> constexpr tuple<Types &&...> forward_as_tuple(Types &&...values) {
  return {static_cast<Types &&>(values)...};
}

template <class T, class... Types> constexpr size_t __index_of() {
  size_t index = 0;
  (void)((__is_same(T, Types) || (++index, false)) || ...);
  return index;
}
template <class T, class... Types, size_t Index = std::__index_of<T, Types...>()>
constexpr T &get(const tuple<Types...> &whole) {
  return std::get<Index>(whole);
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

template <class... A, class... B, size_t... InA, size_t... InB>
constexpr tuple<A..., B...> __joined(const tuple<A...> &a, const tuple<B...> &b,
                                     index_sequence<InA...>, index_sequence<InB...>) {
  return {static_cast<A>(std::get<InA>(a))..., static_cast<B>(std::get<InB>(b))...};
}
template <class... A> constexpr tuple<A...> tuple_cat(const tuple<A...> &only) { return only; }
template <class... A, class... B, class... Rest>
constexpr auto tuple_cat(const tuple<A...> &a, const tuple<B...> &b, const Rest &...rest) {
  return tuple_cat(std::__joined(a, b, make_index_sequence<sizeof...(A)>(),
                                 make_index_sequence<sizeof...(B)>()),
                   rest...);
}

// Both look at the elements from `Index` on.
template <size_t Index, class A, class B> constexpr bool __are_equal(const A &a, const B &b) {
  if constexpr (Index == tuple_size<A>::value) return true;
  else return std::get<Index>(a) == std::get<Index>(b) && std::__are_equal<Index + 1>(a, b);
}
template <size_t Index, class A, class B> constexpr bool __is_before(const A &a, const B &b) {
  if constexpr (Index == tuple_size<A>::value) return false;
  else if (std::get<Index>(a) < std::get<Index>(b)) return true;
  else return !(std::get<Index>(b) < std::get<Index>(a)) && std::__is_before<Index + 1>(a, b);
}
#define __CUDALINT_COMPARE_TUPLES(op, answer)                                \
  template <class... A, class... B>                                          \
  constexpr bool operator op(const tuple<A...> &a, const tuple<B...> &b) {   \
    return answer;                                                           \
  }
__CUDALINT_COMPARE_TUPLES(==, std::__are_equal<0>(a, b))
__CUDALINT_COMPARE_TUPLES(!=, !(a == b))
__CUDALINT_COMPARE_TUPLES(<, std::__is_before<0>(a, b))
__CUDALINT_COMPARE_TUPLES(>, b < a)
__CUDALINT_COMPARE_TUPLES(<=, !(b < a))
__CUDALINT_COMPARE_TUPLES(>=, !(a < b))

}  // namespace std

#pragma clang force_cuda_host_device end
