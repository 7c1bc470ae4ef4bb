// The traits that fewer programs use than those of std.h.
//
// Mentioned as: common_type common_type_t alignment_of alignment_of_v aligned_storage
//   aligned_storage_t add_pointer add_pointer_t add_const add_const_t add_volatile add_volatile_t
//   add_cv add_cv_t add_lvalue_reference add_lvalue_reference_t add_rvalue_reference
//   add_rvalue_reference_t remove_volatile remove_volatile_t remove_all_extents
//   remove_all_extents_t type_identity type_identity_t invoke_result invoke_result_t result_of
//   result_of_t is_invocable is_invocable_r is_invocable_r_v is_function is_function_v is_object
//   is_object_v is_union is_union_v std::is_empty is_empty_v is_volatile is_volatile_v
//   is_aggregate is_aggregate_v is_abstract is_abstract_v is_polymorphic is_polymorphic_v
//   is_lvalue_reference is_lvalue_reference_v is_rvalue_reference is_rvalue_reference_v
//   is_member_pointer is_member_pointer_v is_null_pointer is_null_pointer_v conjunction
//   conjunction_v disjunction disjunction_v negation negation_v extent_v rank_v
//   index_sequence_for
#pragma once
#pragma clang system_header
#include "std.h"
#pragma clang force_cuda_host_device begin

namespace std {

__CUDALINT_TEST(is_function, __is_function(T))
__CUDALINT_TEST(is_object, __is_object(T))
__CUDALINT_TEST(is_union, __is_union(T))
__CUDALINT_TEST(is_empty, __is_empty(T))
__CUDALINT_TEST(is_volatile, __is_volatile(T))
__CUDALINT_TEST(is_aggregate, __is_aggregate(T))
__CUDALINT_TEST(is_abstract, __is_abstract(T))
__CUDALINT_TEST(is_polymorphic, __is_polymorphic(T))
__CUDALINT_TEST(is_lvalue_reference, __is_lvalue_reference(T))
__CUDALINT_TEST(is_rvalue_reference, __is_rvalue_reference(T))
__CUDALINT_TEST(is_member_pointer, __is_member_pointer(T))
__CUDALINT_TEST(is_null_pointer, __is_same(__remove_cv(T), nullptr_t))
__CUDALINT_TRANSFORM(add_pointer, __add_pointer(T))
__CUDALINT_TRANSFORM(add_const, const T)
__CUDALINT_TRANSFORM(add_volatile, volatile T)
__CUDALINT_TRANSFORM(add_cv, const volatile T)
__CUDALINT_TRANSFORM(add_lvalue_reference, __add_lvalue_reference(T))
__CUDALINT_TRANSFORM(add_rvalue_reference, __add_rvalue_reference(T))
__CUDALINT_TRANSFORM(remove_volatile, __remove_volatile(T))
__CUDALINT_TRANSFORM(remove_all_extents, __remove_all_extents(T))
#if __cplusplus >= 202002L
__CUDALINT_TRANSFORM(type_identity, T)
#endif

template <class T> struct alignment_of : integral_constant<size_t, alignof(T)> {};
template <class T> constexpr size_t alignment_of_v = alignof(T);
template <class T> constexpr size_t rank_v = __array_rank(T);
template <class T, unsigned Axis = 0> constexpr size_t extent_v = 0;
template <class T, size_t Count, unsigned Axis>
constexpr size_t extent_v<T[Count], Axis> = Axis ? extent_v<T, Axis ? Axis - 1 : 0> : Count;
template <class T, unsigned Axis>
constexpr size_t extent_v<T[], Axis> = Axis ? extent_v<T, Axis ? Axis - 1 : 0> : 0;
template <size_t Bytes, size_t Alignment = 16> struct aligned_storage {
  struct alignas(Alignment) type { unsigned char __bytes[Bytes]; };
};
template <size_t Bytes, size_t Alignment = 16>
using aligned_storage_t = typename aligned_storage<Bytes, Alignment>::type;

// The first that decides is the answer, and those after it are not looked at.
template <class... Tests> struct conjunction : true_type {};
template <class Last> struct conjunction<Last> : Last {};
template <class First, class... Rest>
struct conjunction<First, Rest...>
    : conditional_t<bool(First::value), conjunction<Rest...>, First> {};
template <class... Tests> struct disjunction : false_type {};
template <class Last> struct disjunction<Last> : Last {};
template <class First, class... Rest>
struct disjunction<First, Rest...>
    : conditional_t<bool(First::value), First, disjunction<Rest...>> {};
template <class... Tests> constexpr bool conjunction_v = conjunction<Tests...>::value;
template <class... Tests> constexpr bool disjunction_v = disjunction<Tests...>::value;
__CUDALINT_TEST(negation, !bool(T::value))

// Where there is no answer there is no `type`, which overloads may test for.
template <class... Types> struct common_type {};
template <class... Types> using common_type_t = typename common_type<Types...>::type;
template <class A, class B> using __either = decay_t<decltype(true ? declval<A>() : declval<B>())>;
template <class A, class B, class = void> struct __common_of_two {};
template <class A, class B> struct __common_of_two<A, B, void_t<__either<A, B>>> {
  using type = __either<A, B>;
};
template <> struct __common_of_two<void, void> { using type = void; };
template <class Void, class... Types> struct __common_of_more {};
template <class A, class B, class... Rest>
struct __common_of_more<void_t<common_type_t<A, B>>, A, B, Rest...>
    : common_type<common_type_t<A, B>, Rest...> {};
template <class T> struct common_type<T> : common_type<T, T> {};
template <class A, class B>
struct common_type<A, B>
    : conditional_t<__is_same(A, __decay(A)) && __is_same(B, __decay(B)), __common_of_two<A, B>,
                    common_type<decay_t<A>, decay_t<B>>> {};
template <class A, class B, class C, class... Rest>
struct common_type<A, B, C, Rest...> : __common_of_more<void, A, B, C, Rest...> {};

template <class Callable, class... Arguments>
struct is_invocable : bool_constant<is_invocable_v<Callable, Arguments...>> {};
template <bool IsInvocable, class Callable, class... Arguments> struct __result {
  template <class> static constexpr bool __fits = false;
};
template <class Callable, class... Arguments> struct __result<true, Callable, Arguments...> {
  using type = decltype(std::invoke(declval<Callable>(), declval<Arguments>()...));
  template <class To> static constexpr bool __fits = __is_void(To) || __is_convertible(type, To);
};
template <class Callable, class... Arguments>
struct invoke_result : __result<is_invocable_v<Callable, Arguments...>, Callable, Arguments...> {};
template <class... Call> using invoke_result_t = typename invoke_result<Call...>::type;
template <class Call> struct result_of;
template <class Callable, class... Arguments>
struct result_of<Callable(Arguments...)> : invoke_result<Callable, Arguments...> {};
template <class Call> using result_of_t = typename result_of<Call>::type;
template <class Result, class... Call>
constexpr bool is_invocable_r_v = invoke_result<Call...>::template __fits<Result>;
template <class Result, class... Call>
struct is_invocable_r : bool_constant<is_invocable_r_v<Result, Call...>> {};

template <class... Types> using index_sequence_for = make_index_sequence<sizeof...(Types)>;

}  // namespace std

#pragma clang force_cuda_host_device end
