// The core of the C++ library: the C library's names, traits, limits, pairs, min and max.
//
// Mentioned as: std initializer_list
#pragma once
#pragma clang system_header
#pragma clang force_cuda_host_device begin

namespace std {

using ::size_t, ::ptrdiff_t, ::intptr_t, ::uintptr_t, ::int8_t, ::int16_t, ::int32_t, ::int64_t;
using ::uint8_t, ::uint16_t, ::uint32_t, ::uint64_t, ::FILE, ::clock_t, ::time_t;
using ::abort, ::exit, ::atexit;
using ::malloc, ::calloc, ::realloc, ::aligned_alloc, ::free, ::memcpy, ::memmove;
using ::memset, ::memcmp, ::strlen, ::strcmp, ::strncmp, ::getenv, ::atoi, ::atol, ::atoll, ::atof;
using ::strtol, ::strtoll, ::strtoul, ::strtoull, ::strtod, ::rand, ::srand, ::clock, ::time;
using ::printf, ::fprintf, ::sprintf, ::snprintf, ::scanf, ::sscanf, ::puts, ::fputs, ::putchar;
using ::fopen, ::fclose, ::fflush, ::fread, ::fwrite, ::perror, ::tolower, ::toupper;
using ::abs, ::labs, ::llabs, ::fma, ::ldexp, ::frexp, ::modf, ::lround, ::llround, ::lrint;
using ::isnan, ::isinf, ::isfinite, ::signbit;
#define __CUDALINT_IMPORT(name) using ::name, ::name##f;
__CUDALINT_FUNCTIONS_OF_ONE(__CUDALINT_IMPORT)
__CUDALINT_FUNCTIONS_OF_TWO(__CUDALINT_IMPORT)

using nullptr_t = decltype(nullptr);
enum class byte : unsigned char {};
struct nothrow_t {};
constexpr nothrow_t nothrow;
[[noreturn]] void terminate();

template <class T, T Value> struct integral_constant {
  using value_type = T;
  using type = integral_constant;
  static constexpr T value = Value;
  constexpr operator T() const { return Value; }
  constexpr T operator()() const { return Value; }
};
template <bool Value> using bool_constant = integral_constant<bool, Value>;
using true_type = bool_constant<true>;
using false_type = bool_constant<false>;

#define __CUDALINT_TEST(name, test)                              \
  template <class T> struct name : bool_constant<test> {};       \
  template <class T> constexpr bool name##_v = test;
#define __CUDALINT_RELATION(name)                                                \
  template <class A, class B> struct name : bool_constant<__##name(A, B)> {};    \
  template <class A, class B> constexpr bool name##_v = __##name(A, B);
#define __CUDALINT_TRANSFORM(name, result)                       \
  template <class T> struct name { using type = result; };       \
  template <class T> using name##_t = typename name<T>::type;
__CUDALINT_TEST(is_integral, __is_integral(T))
__CUDALINT_TEST(is_floating_point, __is_floating_point(T))
__CUDALINT_TEST(is_arithmetic, __is_arithmetic(T))
__CUDALINT_TEST(is_pod, __is_pod(T))
__CUDALINT_TEST(is_signed, __is_signed(T))
__CUDALINT_TEST(is_unsigned, __is_unsigned(T))
__CUDALINT_TEST(is_pointer, __is_pointer(T))
__CUDALINT_TEST(is_void, __is_void(T))
__CUDALINT_TEST(is_const, __is_const(T))
__CUDALINT_TEST(is_enum, __is_enum(T))
__CUDALINT_TEST(is_trivially_copyable, __is_trivially_copyable(T))
__CUDALINT_TEST(is_trivial, __is_trivial(T))
__CUDALINT_TEST(is_standard_layout, __is_standard_layout(T))
__CUDALINT_TEST(is_class, __is_class(T))
__CUDALINT_TEST(is_array, __is_array(T))
__CUDALINT_TEST(is_reference, __is_reference(T))
__CUDALINT_TEST(is_scalar, __is_scalar(T))
__CUDALINT_TEST(is_fundamental, __is_fundamental(T))
__CUDALINT_RELATION(is_same)
__CUDALINT_RELATION(is_base_of)
__CUDALINT_RELATION(is_convertible)
__CUDALINT_TRANSFORM(remove_reference, __remove_reference_t(T))
__CUDALINT_TRANSFORM(remove_const, __remove_const(T))
__CUDALINT_TRANSFORM(remove_cv, __remove_cv(T))
__CUDALINT_TRANSFORM(remove_cvref, __remove_cvref(T))
__CUDALINT_TRANSFORM(remove_pointer, __remove_pointer(T))
__CUDALINT_TRANSFORM(remove_extent, __remove_extent(T))
__CUDALINT_TRANSFORM(decay, __decay(T))
__CUDALINT_TRANSFORM(make_signed, __make_signed(T))
__CUDALINT_TRANSFORM(make_unsigned, __make_unsigned(T))
__CUDALINT_TRANSFORM(underlying_type, __underlying_type(T))

template <bool, class T = void> struct enable_if {};
template <class T> struct enable_if<true, T> { using type = T; };
template <bool Test, class T = void> using enable_if_t = typename enable_if<Test, T>::type;
template <bool, class A, class B> struct conditional { using type = A; };
template <class A, class B> struct conditional<false, A, B> { using type = B; };
template <bool Test, class A, class B> using conditional_t = typename conditional<Test, A, B>::type;
template <class...> using void_t = void;
template <class T> T &&declval();
template <class T> struct reference_wrapper {
  T *__target;
  constexpr reference_wrapper(T &target) : __target(&target) {}
  constexpr operator T &() const { return *__target; }
  constexpr T &get() const { return *__target; }
  template <class... Arguments> constexpr decltype(auto) operator()(Arguments &&...given) const {
    return get()(static_cast<Arguments &&>(given)...);
  }
};
template <class T> constexpr reference_wrapper<T> ref(T &target) { return target; }
template <class T> constexpr reference_wrapper<const T> cref(const T &target) { return target; }

template <class Callable, class... Arguments>
constexpr auto invoke(Callable &&callable, Arguments &&...arguments)
    -> decltype(callable(static_cast<Arguments &&>(arguments)...)) {
  return callable(static_cast<Arguments &&>(arguments)...);
}
// A method's object is given as itself, by `std::ref`, or by any kind of pointer.
template <class Class, class Object> constexpr const Class &__object(Object &object) {
  if constexpr (__is_convertible(Object &, const Class &)) return object;
  else return *object;
}
template <class Method, class Class, class Object, class... Arguments>
constexpr auto invoke(Method Class::*method, Object &&object, Arguments &&...arguments)
    -> decltype((declval<Class &>().*method)(static_cast<Arguments &&>(arguments)...)) {
  auto &receiver = const_cast<Class &>(std::__object<Class>(object));
  return (receiver.*method)(static_cast<Arguments &&>(arguments)...);
}
template <class Callable, class... Arguments>
auto __can_invoke(int)
    -> decltype((void)std::invoke(declval<Callable>(), declval<Arguments>()...), true_type());
template <class...> false_type __can_invoke(...);
template <class Callable, class... Arguments>
constexpr bool is_invocable_v = decltype(std::__can_invoke<Callable, Arguments...>(0))::value;

template <class T> constexpr remove_reference_t<T> &&move(T &&value) {
  return static_cast<remove_reference_t<T> &&>(value);
}
template <class T> constexpr T &&forward(remove_reference_t<T> &value) {
  return static_cast<T &&>(value);
}
template <class T, class U = T> constexpr T exchange(T &place, U &&value) {
  T old = place;
  place = value;
  return old;
}
template <class T> constexpr void swap(T &a, T &b) {
  T first = static_cast<T &&>(a);
  a = static_cast<T &&>(b);
  b = static_cast<T &&>(first);
}

template <class T, T... Values> struct integer_sequence {
  static constexpr size_t size() { return sizeof...(Values); }
};
template <size_t... Values> using index_sequence = integer_sequence<size_t, Values...>;
template <class T, T Count>
using make_integer_sequence = __make_integer_seq<integer_sequence, T, Count>;
template <size_t Count> using make_index_sequence = make_integer_sequence<size_t, Count>;

template <class T> struct initializer_list {
  const T *__first;
  size_t __count;
  constexpr size_t size() const { return __count; }
  constexpr const T *begin() const { return __first; }
  constexpr const T *end() const { return __first + __count; }
};

template <class T> constexpr T min(const T &a, const T &b) { return b < a ? b : a; }
template <class T> constexpr T max(const T &a, const T &b) { return a < b ? b : a; }
template <class T> constexpr T clamp(const T &value, const T &low, const T &high) {
  return std::min(std::max(value, low), high);
}
#define __CUDALINT_EXTREME_OF_LIST(name)                                              \
  template <class T> constexpr T name(initializer_list<T> values) {                   \
    T extreme = values.__first[0];                                                    \
    for (size_t i = 1; i < values.__count; ++i) extreme = std::name(extreme, values.__first[i]); \
    return extreme;                                                                   \
  }
__CUDALINT_EXTREME_OF_LIST(min)
__CUDALINT_EXTREME_OF_LIST(max)

template <class T, bool = __is_integral(T)> struct numeric_limits {
  static T min(), max(), lowest(), epsilon(), infinity(), quiet_NaN();
};
template <class T> struct numeric_limits<T, true> {
  static constexpr bool is_integer = true, is_signed = __is_signed(T), has_infinity = false;
  static constexpr bool is_specialized = true, is_iec559 = false, has_quiet_NaN = false;
  static constexpr int digits = __is_same(T, bool) ? 1 : 8 * sizeof(T) - is_signed;
  static constexpr int digits10 = digits * 301 / 1000, max_digits10 = 0;
  static constexpr T max() { return T(~0ULL >> (64 - digits)); }
  static constexpr T min() { return is_signed ? T(-max() - 1) : T(0); }
  static constexpr T lowest() { return min(); }
  static constexpr T infinity() { return 0; }
  static constexpr T epsilon() { return 0; }
  static constexpr T quiet_NaN() { return 0; }
  static constexpr T signaling_NaN() { return 0; }
};
#define __CUDALINT_FLOAT_LIMITS(T, prefix)                                              \
  template <> struct numeric_limits<T> {                                                \
    static constexpr bool is_integer = false, is_signed = true, has_infinity = true;    \
    static constexpr bool is_specialized = true, is_iec559 = true, has_quiet_NaN = true; \
    static constexpr int max_digits10 = __##prefix##_DECIMAL_DIG__;                     \
    static constexpr int digits = __##prefix##_MANT_DIG__, digits10 = __##prefix##_DIG__; \
    static constexpr T min() { return prefix##_MIN; }                                   \
    static constexpr T max() { return prefix##_MAX; }                                   \
    static constexpr T lowest() { return -prefix##_MAX; }                               \
    static constexpr T epsilon() { return prefix##_EPSILON; }                           \
    static constexpr T infinity() { return INFINITY; }                                  \
    static constexpr T quiet_NaN() { return NAN; }                                      \
    static constexpr T signaling_NaN() { return NAN; }                                  \
  };
__CUDALINT_FLOAT_LIMITS(float, FLT)
__CUDALINT_FLOAT_LIMITS(double, DBL)

template <class A, class B> struct pair {
  using first_type = A;
  using second_type = B;
  A first;
  B second;
  constexpr pair() : first(), second() {}
  constexpr pair(const A &a, const B &b) : first(a), second(b) {}
  template <class C, class D>
  constexpr pair(const pair<C, D> &p) : first(p.first), second(p.second) {}
};
template <class A, class B> constexpr pair<A, B> make_pair(A a, B b) { return {a, b}; }

template <class Range> constexpr auto begin(Range &range) { return range.begin(); }
template <class Range> constexpr auto end(Range &range) { return range.end(); }
template <class Range> constexpr size_t size(const Range &range) { return range.size(); }
template <class T, size_t Count> constexpr T *begin(T (&array)[Count]) { return array; }
template <class T, size_t Count> constexpr T *end(T (&array)[Count]) { return array + Count; }
template <class T, size_t Count> constexpr size_t size(const T (&)[Count]) { return Count; }

template <class T> constexpr T *next(T *place, ptrdiff_t count = 1) { return place + count; }
template <class T> constexpr T *prev(T *place, ptrdiff_t count = 1) { return place - count; }

// A host function overrides no function that is also the device's.
#pragma clang force_cuda_host_device end
struct exception {
  virtual const char *what() const;
};
#pragma clang force_cuda_host_device begin
#define __CUDALINT_EXCEPTION(name) \
  struct name : exception { template <class Message> name(const Message &); };
__CUDALINT_EXCEPTION(runtime_error)
__CUDALINT_EXCEPTION(logic_error)
__CUDALINT_EXCEPTION(invalid_argument)
__CUDALINT_EXCEPTION(out_of_range)
__CUDALINT_EXCEPTION(length_error)
__CUDALINT_EXCEPTION(overflow_error)
struct bad_alloc : exception {};

}  // namespace std

void *operator new(size_t bytes, const std::nothrow_t &) noexcept;
void *operator new[](size_t bytes, const std::nothrow_t &) noexcept;

#pragma clang force_cuda_host_device end
