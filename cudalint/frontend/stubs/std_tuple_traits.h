// The number and the types of the elements of a tuple, a pair or an array.
//
// Mentioned as: tuple_size tuple_size_v tuple_element tuple_element_t
#pragma once
#pragma clang system_header
#include "std_tuple.h"
#pragma clang force_cuda_host_device begin

namespace std {

template <class A, class B> struct tuple_size<pair<A, B>> : tuple_size<tuple<A, B>> {};
template <size_t Index, class A, class B>
struct tuple_element<Index, pair<A, B>> : tuple_element<Index, tuple<A, B>> {};
template <class A, class B> struct tuple_size<const pair<A, B>> : tuple_size<tuple<A, B>> {};
template <size_t Index, class A, class B>
struct tuple_element<Index, const pair<A, B>> : tuple_element<Index, const tuple<A, B>> {};

template <class T> constexpr size_t tuple_size_v = tuple_size<T>::value;
template <size_t Index, class T> using tuple_element_t = typename tuple_element<Index, T>::type;

}  // namespace std

#pragma clang force_cuda_host_device end
