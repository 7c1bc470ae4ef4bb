// std::tuple, and how one is made and taken apart.
#pragma once
#pragma clang system_header
#include "std.h"
#pragma clang force_cuda_host_device begin

namespace std {

// Plain fields, since a structured binding is read as naming one field each.
template <class... Types> struct __fields {};
template <class A, class B> struct __fields<A, B> { A __0; B __1; };
template <class A, class B, class C> struct __fields<A, B, C> { A __0; B __1; C __2; };
template <class A, class B, class C, class D>
struct __fields<A, B, C, D> { A __0; B __1; C __2; D __3; };
template <class A, class B, class C, class D, class E>
struct __fields<A, B, C, D, E> { A __0; B __1; C __2; D __3; E __4; };
template <class A, class B, class C, class D, class E, class F>
struct __fields<A, B, C, D, E, F> { A __0; B __1; C __2; D __3; E __4; F __5; };
template <class A, class B, class C, class D, class E, class F, class G>
struct __fields<A, B, C, D, E, F, G> { A __0; B __1; C __2; D __3; E __4; F __5; G __6; };
template <class A, class B, class C, class D, class E, class F, class G, class H>
struct __fields<A, B, C, D, E, F, G, H> { A __0; B __1; C __2; D __3; E __4; F __5; G __6; H __7; };

// A single element stands for itself, and more than eight are split.
template <class... Types> struct __stored { using type = __fields<Types...>; };
template <class A> struct __stored<A> { using type = A; };
template <class A, class B, class C, class D, class E, class F, class G, class H, class I,
          class... Rest>
struct __stored<A, B, C, D, E, F, G, H, I, Rest...> {
  struct type {
    __fields<A, B, C, D, E, F, G, H> __head;
    typename __stored<I, Rest...>::type __tail;
    constexpr type() : __head{}, __tail{} {}
    constexpr type(A a, B b, C c, D d, E e, F f, G g, H h, I i, Rest... rest)
        : __head{a, b, c, d, e, f, g, h}, __tail{i, rest...} {}
  };
};
template <size_t Index, size_t Count, class Stored> constexpr auto &__field(Stored &all) {
  if constexpr (Count == 1) return all;
  else if constexpr (Index >= 8) return std::__field<Index - 8, Count - 8>(all.__tail);
  else if constexpr (Count > 8) return std::__field<Index, 8>(all.__head);
  else if constexpr (Index == 0) return all.__0;
  else if constexpr (Index == 1) return all.__1;
  else if constexpr (Index == 2) return all.__2;
  else if constexpr (Index == 3) return all.__3;
  else if constexpr (Index == 4) return all.__4;
  else if constexpr (Index == 5) return all.__5;
  else if constexpr (Index == 6) return all.__6;
  else return all.__7;
}

template <class... Types> struct tuple;
template <size_t Index, class... Types> constexpr auto &get(const tuple<Types...> &whole) {
  return std::__field<Index, sizeof...(Types)>(const_cast<tuple<Types...> &>(whole).__all);
}
template <size_t Index, class A, class B> constexpr auto &get(const pair<A, B> &whole) {
  if constexpr (Index == 0) return const_cast<pair<A, B> &>(whole).first;
  else return const_cast<pair<A, B> &>(whole).second;
}

template <class... Types> struct tuple {
  typename __stored<Types...>::type __all;

  using __each = make_index_sequence<sizeof...(Types)>;
  template <class... Given> static constexpr bool __fit() {
    if constexpr (sizeof...(Given) != sizeof...(Types)) return false;
    else return (__is_convertible(Given, Types) && ...);
  }
  template <class... Given> using __if_fit = enable_if_t<__fit<Given...>()>;
  constexpr tuple() : __all{} {}
  constexpr tuple(Types... values) : __all{static_cast<Types &&>(values)...} {}
  template <class... Given, class = __if_fit<Given...>>
  constexpr tuple(Given &&...values)
      : __all{static_cast<Types>(static_cast<Given &&>(values))...} {}
  template <class... Others, class = __if_fit<Others...>>
  constexpr tuple(const tuple<Others...> &other) : tuple(__each(), other) {}
  template <class A, class B, class = __if_fit<A, B>>
  constexpr tuple(const pair<A, B> &other) : tuple(__each(), other) {}
  template <size_t... Indices, class Other>
  constexpr tuple(index_sequence<Indices...>, const Other &other)
      : __all{static_cast<Types>(std::get<Indices>(other))...} {}

  template <class Other> constexpr tuple &operator=(Other &&other) {
    return __assign(__each(), other), *this;
  }
  template <size_t... Indices, class Other>
  constexpr void __assign(index_sequence<Indices...>, const Other &other) {
    ((std::get<Indices>(*this) = std::get<Indices>(other)), ...);
  }
};
template <> struct tuple<> {};
template <class... Types> tuple(Types...) -> tuple<Types...>;

template <class T> struct tuple_size;
template <size_t Index, class T> struct tuple_element;
template <class... Types>
struct tuple_size<tuple<Types...>> : integral_constant<size_t, sizeof...(Types)> {};
template <class... Types> struct tuple_size<const tuple<Types...>> : tuple_size<tuple<Types...>> {};
template <size_t Index, class... Types> struct tuple_element<Index, tuple<Types...>> {
  using type = __type_pack_element<Index, Types...>;
};
template <size_t Index, class... Types> struct tuple_element<Index, const tuple<Types...>> {
  using type = const __type_pack_element<Index, Types...>;
};

struct __ignored {
  template <class T> constexpr void operator=(const T &) const {}
};
constexpr __ignored ignore;
template <class T> struct __unwrapped { using type = T; };
template <class T> struct __unwrapped<reference_wrapper<T>> { using type = T &; };
template <class... Types>
constexpr tuple<typename __unwrapped<Types>::type...> make_tuple(Types... values) {
  return {values...};
}
template <class... Types> constexpr tuple<Types &...> tie(Types &...places) { return {places...}; }

}  // namespace std

#pragma clang force_cuda_host_device end
