// PyTorch's dispatch on types. A macro runs its body for one type: the first of a few candidates
// that the checks before it allow. They are float or int, then up to two that the macro is given.
// See torch_each_size.h for where it runs for several.
#pragma once
#pragma clang system_header
#include "torch_types.h"
#pragma clang force_cuda_host_device begin

namespace __cudalint {
inline int dispatched(c10::ScalarType type) { return int(type); }
inline int dispatched(c10::TypeMeta type) { return int(type.__type); }
inline int dispatched(c10::TensorOptions type) { return type.__type; }
}  // namespace __cudalint

namespace detail {
inline c10::ScalarType scalar_type(c10::ScalarType type) { return type; }
}  // namespace detail

#pragma clang force_cuda_host_device end

#define AT_PRIVATE_CASE_TYPE_USING_HINT(type, alias, ...)      \
  case type: {                                                 \
    using alias = ::c10::impl::ScalarTypeToCPPTypeT<type>;     \
    return __VA_ARGS__();                                      \
  }
#define AT_DISPATCH_CASE(type, ...) AT_PRIVATE_CASE_TYPE_USING_HINT(type, scalar_t, __VA_ARGS__)

// What projects built their own dispatch from, as PyTorch 1.12 had it.
#define RECORD_KERNEL_FUNCTION_DTYPE(name, type)
#define AT_PRIVATE_CASE_TYPE(name, type, element, ...) AT_DISPATCH_CASE(type, __VA_ARGS__)

// Each case that is written out runs, on a condition of its own.
#define AT_DISPATCH_SWITCH(type, name, ...)                                    \
  [&] {                                                                        \
    switch (::c10::ScalarType(::__cudalint::dispatched(type))) { __VA_ARGS__ } \
    ::abort();                                                                 \
  }()
#define AT_DISPATCH_CASE_FLOATING_TYPES(...) AT_DISPATCH_CASE(::c10::kFloat, __VA_ARGS__)
#define AT_DISPATCH_CASE_INTEGRAL_TYPES(...) AT_DISPATCH_CASE(::c10::kInt, __VA_ARGS__)
#define AT_DISPATCH_CASE_ALL_TYPES AT_DISPATCH_CASE_FLOATING_TYPES
#define AT_DISPATCH_CASE_REDUCED_FLOATING_TYPES(...) \
  AT_DISPATCH_CASE(::c10::kHalf, __VA_ARGS__) AT_DISPATCH_CASE(::c10::kBFloat16, __VA_ARGS__)
#define AT_DISPATCH_CASE_FLOATING_TYPES_AND(a, ...) \
  AT_DISPATCH_CASE(::c10::kFloat, __VA_ARGS__) AT_DISPATCH_CASE(a, __VA_ARGS__)
#define AT_DISPATCH_CASE_FLOATING_TYPES_AND2(a, b, ...) \
  AT_DISPATCH_CASE_FLOATING_TYPES_AND(a, __VA_ARGS__) AT_DISPATCH_CASE(b, __VA_ARGS__)
#define AT_DISPATCH_CASE_FLOATING_TYPES_AND3(a, b, c, ...) \
  AT_DISPATCH_CASE_FLOATING_TYPES_AND2(a, b, __VA_ARGS__)
#define AT_DISPATCH_CASE_ALL_TYPES_AND AT_DISPATCH_CASE_FLOATING_TYPES_AND
#define AT_DISPATCH_CASE_ALL_TYPES_AND2 AT_DISPATCH_CASE_FLOATING_TYPES_AND2
#define AT_DISPATCH_CASE_ALL_TYPES_AND3 AT_DISPATCH_CASE_FLOATING_TYPES_AND3
#define AT_DISPATCH_CASE_INTEGRAL_TYPES_AND(a, ...) \
  AT_DISPATCH_CASE(::c10::kInt, __VA_ARGS__) AT_DISPATCH_CASE(a, __VA_ARGS__)
#define AT_DISPATCH_CASE_FLOATING_TYPES_AND_HALF(...) \
  AT_DISPATCH_CASE_FLOATING_TYPES_AND(::c10::kHalf, __VA_ARGS__)

#ifndef __CUDALINT_FURTHER  // see torch_tested_types.h
#define __CUDALINT_FURTHER(...)
#endif
#ifndef __CUDALINT_CHOOSER  // see torch_each_size.h
#define __CUDALINT_CHOOSER tensor_dispatch
#endif
#define __CUDALINT_IF_CHOSEN(alias, candidate, ...)             \
  if (__chosen == int(candidate)) {                             \
    using alias = ::c10::impl::ScalarTypeToCPPTypeT<candidate>; \
    return __VA_ARGS__();                                       \
  }
#define __CUDALINT_CHOOSE(type, first, ...)                                             \
  const int __chosen = ::__cudalint::__CUDALINT_CHOOSER(::__cudalint::dispatched(type), \
                                                        first __CUDALINT_FURTHER(, __VA_ARGS__));
#define __CUDALINT_DISPATCH2(alias, a, b, type, name, ...)          \
  [&] {                                                             \
    __CUDALINT_CHOOSE(type, int(a), int(b))                         \
    __CUDALINT_IF_CHOSEN(alias, a, __VA_ARGS__)                     \
    __CUDALINT_FURTHER(__CUDALINT_IF_CHOSEN(alias, b, __VA_ARGS__)) \
    ::abort();                                                      \
  }()
#define __CUDALINT_DISPATCH3(a, b, c, type, name, ...)                 \
  [&] {                                                                \
    __CUDALINT_CHOOSE(type, int(a), int(b), int(c))                    \
    __CUDALINT_IF_CHOSEN(scalar_t, a, __VA_ARGS__)                     \
    __CUDALINT_FURTHER(__CUDALINT_IF_CHOSEN(scalar_t, b, __VA_ARGS__)) \
    __CUDALINT_FURTHER(__CUDALINT_IF_CHOSEN(scalar_t, c, __VA_ARGS__)) \
    ::abort();                                                         \
  }()

#define AT_DISPATCH_FLOATING_TYPES(...) \
  __CUDALINT_DISPATCH2(scalar_t, ::c10::kFloat, ::c10::kDouble, __VA_ARGS__)
#define AT_DISPATCH_FLOATING_TYPES_AND_HALF(...) \
  AT_DISPATCH_FLOATING_TYPES_AND(::c10::kHalf, __VA_ARGS__)
#define AT_DISPATCH_FLOATING_TYPES_AND(a, ...) \
  __CUDALINT_DISPATCH3(::c10::kFloat, a, ::c10::kDouble, __VA_ARGS__)
#define AT_DISPATCH_FLOATING_TYPES_AND2(...) __CUDALINT_DISPATCH3(::c10::kFloat, __VA_ARGS__)
#define AT_DISPATCH_FLOATING_TYPES_AND3(a, b, c, ...) \
  AT_DISPATCH_FLOATING_TYPES_AND2(a, b, __VA_ARGS__)
#define AT_DISPATCH_FLOATING_TYPES_AND4(a, b, c, d, ...) \
  AT_DISPATCH_FLOATING_TYPES_AND2(a, b, __VA_ARGS__)
#define AT_DISPATCH_FLOATING_TYPES_AND5(a, b, c, d, e, ...) \
  AT_DISPATCH_FLOATING_TYPES_AND2(a, b, __VA_ARGS__)
#define AT_DISPATCH_FLOATING_AND_COMPLEX_TYPES AT_DISPATCH_FLOATING_TYPES
#define AT_DISPATCH_FLOATING_AND_COMPLEX_TYPES_AND1 AT_DISPATCH_FLOATING_TYPES_AND
#define AT_DISPATCH_FLOATING_AND_COMPLEX_TYPES_AND2 AT_DISPATCH_FLOATING_TYPES_AND2
#define AT_DISPATCH_FLOATING_AND_COMPLEX_TYPES_AND3 AT_DISPATCH_FLOATING_TYPES_AND3
#define AT_DISPATCH_FLOATING_AND_COMPLEX_TYPES_AND4 AT_DISPATCH_FLOATING_TYPES_AND4
#define AT_DISPATCH_ALL_TYPES(...) \
  __CUDALINT_DISPATCH2(scalar_t, ::c10::kFloat, ::c10::kLong, __VA_ARGS__)
#define AT_DISPATCH_ALL_TYPES_AND(...) AT_DISPATCH_FLOATING_TYPES_AND2(::c10::kLong, __VA_ARGS__)
#define AT_DISPATCH_ALL_TYPES_AND2 AT_DISPATCH_FLOATING_TYPES_AND2
#define AT_DISPATCH_ALL_TYPES_AND3 AT_DISPATCH_FLOATING_TYPES_AND3
#define AT_DISPATCH_ALL_TYPES_AND_COMPLEX AT_DISPATCH_ALL_TYPES
#define AT_DISPATCH_ALL_TYPES_AND_COMPLEX_AND AT_DISPATCH_ALL_TYPES_AND
#define AT_DISPATCH_ALL_TYPES_AND_COMPLEX_AND2 AT_DISPATCH_FLOATING_TYPES_AND2
#define AT_DISPATCH_ALL_TYPES_AND_COMPLEX_AND3 AT_DISPATCH_FLOATING_TYPES_AND3
#define AT_DISPATCH_ALL_TYPES_AND_COMPLEX_AND4 AT_DISPATCH_FLOATING_TYPES_AND4
#define AT_DISPATCH_ALL_TYPES_AND_COMPLEX_AND5 AT_DISPATCH_FLOATING_TYPES_AND5
#define AT_DISPATCH_REDUCED_FLOATING_TYPES(...) \
  __CUDALINT_DISPATCH2(scalar_t, ::c10::kHalf, ::c10::kBFloat16, __VA_ARGS__)
#define AT_DISPATCH_COMPLEX_TYPES(...) \
  __CUDALINT_DISPATCH2(scalar_t, ::c10::kComplexFloat, ::c10::kComplexDouble, __VA_ARGS__)
#define AT_DISPATCH_INTEGRAL_TYPES(...) \
  __CUDALINT_DISPATCH2(scalar_t, ::c10::kInt, ::c10::kLong, __VA_ARGS__)
#define AT_DISPATCH_INTEGRAL_TYPES_AND(...) \
  __CUDALINT_DISPATCH3(::c10::kInt, ::c10::kLong, __VA_ARGS__)
#define AT_DISPATCH_INDEX_TYPES(...) \
  __CUDALINT_DISPATCH2(index_t, ::c10::kLong, ::c10::kInt, __VA_ARGS__)

// The second version lists its types last. Each group here has its most usual members first.
#define AT_WRAP(...) __VA_ARGS__
#define AT_EXPAND(group) group
#define AT_FLOATING_TYPES ::c10::kFloat
#define AT_INTEGRAL_TYPES ::c10::kInt, ::c10::kLong
#define AT_INTEGRAL_TYPES_V2 AT_INTEGRAL_TYPES
#define AT_BAREBONES_UNSIGNED_TYPES ::c10::kUInt32
#define AT_FLOAT8_TYPES ::c10::kFloat8_e4m3fn
#define AT_COMPLEX_TYPES ::c10::kComplexFloat
#define AT_ALL_TYPES ::c10::kFloat, ::c10::kLong
#define AT_ALL_TYPES_AND_COMPLEX AT_ALL_TYPES
#define __CUDALINT_FIRST_THREE(type, body, a, b, c, ...) __CUDALINT_DISPATCH3(a, b, c, type, , body)
#define __CUDALINT_LISTED(type, body, ...) __CUDALINT_FIRST_THREE(type, body, __VA_ARGS__)
#define AT_DISPATCH_V2(type, name, body, ...) \
  __CUDALINT_LISTED(type, (body), __VA_ARGS__, __VA_ARGS__, __VA_ARGS__)
