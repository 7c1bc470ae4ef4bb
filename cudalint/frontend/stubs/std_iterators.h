// What generic code asks of an iterator. Those of the stubbed containers are pointers.
//
// Mentioned as: iterator_traits input_iterator_tag output_iterator_tag forward_iterator_tag
//   bidirectional_iterator_tag random_access_iterator_tag
#pragma once
#pragma clang system_header
#include "std.h"
#pragma clang force_cuda_host_device begin

namespace std {

struct input_iterator_tag {};
struct output_iterator_tag {};
struct forward_iterator_tag : input_iterator_tag {};
struct bidirectional_iterator_tag : forward_iterator_tag {};
struct random_access_iterator_tag : bidirectional_iterator_tag {};

template <class Category, class T, class Distance = ptrdiff_t, class Pointer = T *,
          class Reference = T &>
struct __iterator_types {
  using iterator_category = Category;
  using value_type = T;
  using difference_type = Distance;
  using pointer = Pointer;
  using reference = Reference;
};

// The iterators of other stubs name only their `value_type`.
template <class It, class = void> struct __implied_types {};
template <class It>
struct __implied_types<It, void_t<typename It::value_type, decltype(*(declval<It>() + 1))>>
    : __iterator_types<random_access_iterator_tag, typename It::value_type, ptrdiff_t, It,
                       decltype(*declval<It>())> {};

template <class It>
using __own_types =
    __iterator_types<typename It::iterator_category, typename It::value_type,
                     typename It::difference_type, typename It::pointer, typename It::reference>;
template <class It, class = void> struct __types_of : __implied_types<It> {};
template <class It> struct __types_of<It, void_t<__own_types<It>>> : __own_types<It> {};

template <class It> struct iterator_traits : __types_of<It> {};
template <class T>
struct iterator_traits<T *>
    : __iterator_types<random_access_iterator_tag, remove_cv_t<T>, ptrdiff_t, T *, T &> {};

}  // namespace std

#pragma clang force_cuda_host_device end
