// Algorithms over ranges. One with no body may overwrite what it gets, and has an unknown result.
//
// Mentioned as: algorithm numeric fill fill_n copy copy_n copy_if iota sort accumulate transform
//   max_element min_element count_if all_of any_of generate reverse equal lower_bound upper_bound
//   for_each none_of find advance gcd lcm plus multiplies std::less std::greater
#pragma once
#pragma clang system_header
#include "std.h"
#pragma clang force_cuda_host_device begin

namespace __cudalint {
// A search of a range that is too long to follow.
template <class Result, class T, class Sought> Result search(const T *, const T *, Sought);
}  // namespace __cudalint

namespace std {

#define __CUDALINT_ALGORITHM(Result, name) \
  template <class Iterator, class... Rest> Result name(Iterator, Rest...);
__CUDALINT_ALGORITHM(void, fill)
__CUDALINT_ALGORITHM(void, iota)
__CUDALINT_ALGORITHM(void, generate)
__CUDALINT_ALGORITHM(void, sort)
__CUDALINT_ALGORITHM(void, stable_sort)
__CUDALINT_ALGORITHM(void, nth_element)
__CUDALINT_ALGORITHM(void, reverse)
__CUDALINT_ALGORITHM(void, shuffle)
__CUDALINT_ALGORITHM(void, for_each)
__CUDALINT_ALGORITHM(bool, all_of)
__CUDALINT_ALGORITHM(bool, any_of)
__CUDALINT_ALGORITHM(bool, none_of)
__CUDALINT_ALGORITHM(bool, equal)
__CUDALINT_ALGORITHM(bool, is_sorted)
__CUDALINT_ALGORITHM(ptrdiff_t, count)
__CUDALINT_ALGORITHM(ptrdiff_t, count_if)
__CUDALINT_ALGORITHM(Iterator, fill_n)
__CUDALINT_ALGORITHM(Iterator, find)
__CUDALINT_ALGORITHM(Iterator, find_if)
__CUDALINT_ALGORITHM(Iterator, min_element)
__CUDALINT_ALGORITHM(Iterator, max_element)
__CUDALINT_ALGORITHM(Iterator, lower_bound)
__CUDALINT_ALGORITHM(Iterator, upper_bound)
__CUDALINT_ALGORITHM(Iterator, rotate)
__CUDALINT_ALGORITHM(Iterator, unique)
__CUDALINT_ALGORITHM(Iterator, remove_if)

#define __CUDALINT_PRODUCES(name) \
  template <class From, class End, class To, class... Rest> To name(From, End, To, Rest...);
__CUDALINT_PRODUCES(copy)
__CUDALINT_PRODUCES(copy_n)
__CUDALINT_PRODUCES(copy_if)
__CUDALINT_PRODUCES(transform)
__CUDALINT_PRODUCES(partial_sum)
__CUDALINT_PRODUCES(exclusive_scan)
__CUDALINT_PRODUCES(inclusive_scan)
__CUDALINT_PRODUCES(accumulate)

// On plain pointers these are followed, since they compute sizes and may meet device memory.
template <class From, class To> To *copy(From *first, From *last, To *to) {
  __cudalint::copy(to, first, (last - first) * sizeof(To), __cudalint::plain);
  return to + (last - first);
}
template <class T, class Sum, class Add> Sum accumulate(T *first, T *last, Sum sum, Add add) {
  for (; first != last; ++first) sum = add(sum, *first);
  return sum;
}
template <class T, class Sum> Sum accumulate(T *first, T *last, Sum sum) {
  for (; first != last; ++first) sum = sum + *first;
  return sum;
}

template <class T, class Visit, class = enable_if_t<is_invocable_v<Visit &, T &>>>
Visit for_each(T *__begin, T *__end, Visit visit) {
  for (; __begin != __end; ++__begin) visit(*__begin);
  return visit;
}

// Ex) a size is checked against a list, or some sizes against a rule.
inline bool __is_short(long count) { return __cudalint::is_constant(count) && count <= 32; }
template <class T, class Sought, class = enable_if_t<__is_arithmetic(T) && __is_arithmetic(Sought)>>
T *find(T *first, T *last, Sought sought) {
  if (!__is_short(last - first)) return __cudalint::search<T *>(first, last, sought);
  long at = last - first;
  for (long k = at - 1; k >= 0; --k) at = first[k] == sought ? k : at;
  return first + at;
}
#define __CUDALINT_QUANTIFIER(name, decisive, result)                               \
  template <class T, class Test, class = enable_if_t<is_invocable_v<Test &, T &>>>  \
  bool name(T *first, T *last, Test test) {                                         \
    if (!__is_short(last - first)) return __cudalint::search<bool>(first, last, test); \
    for (; first != last; ++first)                                                  \
      if (bool(test(*first)) == decisive) return result;                            \
    return !result;                                                                 \
  }
__CUDALINT_QUANTIFIER(all_of, false, false)
__CUDALINT_QUANTIFIER(any_of, true, true)
__CUDALINT_QUANTIFIER(none_of, true, false)

template <class Iterator> constexpr ptrdiff_t distance(Iterator first, Iterator last) {
  return last - first;
}

template <class Iterator> constexpr void advance(Iterator &place, ptrdiff_t count) {
  place += count;
}

// Ex) `gcd(16 / sizeof(T), n)`, the widest vector that divides a length.
inline long __common_power(long power, long n) {
  if (!__cudalint::is_constant(power) || power < 1 || 32 % power) return __cudalint::opaque<long>();
  for (; power > 1; power /= 2)
    if (n % power == 0) return power;
  return 1;
}
template <class A, class B> constexpr auto gcd(A a, B b) -> decltype(a % b) {
  if (!__builtin_is_constant_evaluated())
    return __cudalint::is_constant(a) ? __common_power(a, b) : __common_power(b, a);
  return b == 0 ? a : std::gcd(b, a % b);
}
template <class A, class B> constexpr auto lcm(A a, B b) { return a / std::gcd(a, b) * b; }

#define __CUDALINT_FUNCTOR(name, op) \
  template <class T = void> struct name { \
    template <class A, class B> constexpr auto operator()(A a, B b) const { return a op b; } \
  };
__CUDALINT_FUNCTOR(plus, +)
__CUDALINT_FUNCTOR(multiplies, *)
__CUDALINT_FUNCTOR(less, <)
__CUDALINT_FUNCTOR(greater, >)

}  // namespace std

#pragma clang force_cuda_host_device end
