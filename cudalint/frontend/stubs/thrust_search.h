// Thrust's binary searches. Where a search ends is not known.
//
// Mentioned as: thrust/lower_bound thrust/upper_bound thrust/binary_search
#pragma once
#pragma clang system_header
#include "thrust.h"
#pragma clang force_cuda_host_device begin

namespace thrust {

// A search reads its range, and may call the comparison.
template <class... Arguments> void __looks_at(Arguments...);
template <class Iterator, class... Rest> void __search(Iterator first, Rest... rest) {
  thrust::__looks_at(first, rest...);
}
template <class T, class... Rest> void __search(T *first, Rest... rest) {
  thrust::__looks_at((const T *)first, rest...);
}

// The forms with five iterators search for many values, and write the results.
#define __CUDALINT_SEARCHES(Result, name, result)                                       \
  template <class In, class T> Result name(In first, In last, const T &value) {         \
    return thrust::__search(first, value), result;                                      \
  }                                                                                     \
  template <class In, class T, class Less>                                              \
  Result name(In first, In last, const T &value, Less less) {                           \
    return thrust::__search(first, value, less), result;                                \
  }                                                                                     \
  template <class In, class Values, class Out, class... Less>                           \
  Out name(In first, In last, Values values, Values values_end, Out out, Less... less) { \
    thrust::__search(first, values, out, less...);                                      \
    return out + (values_end - values);                                                 \
  }                                                                                     \
  __CUDALINT_ANY_POLICY(name)
__CUDALINT_SEARCHES(In, lower_bound, first + __cudalint::opaque<ptrdiff_t>())
__CUDALINT_SEARCHES(In, upper_bound, first + __cudalint::opaque<ptrdiff_t>())
__CUDALINT_SEARCHES(bool, binary_search, __cudalint::opaque<bool>())

}  // namespace thrust

#pragma clang force_cuda_host_device end
