// Uses of the C++ library that both a compiler and the stubs must accept.
#include <array>
#include <atomic>
#include <chrono>
#include <complex>
#include <condition_variable>
#include <cstdlib>
#include <deque>
#include <fstream>
#include <functional>
#include <future>
#include <iterator>
#include <limits>
#include <map>
#include <memory>
#include <mutex>
#include <stdexcept>
#include <string>
#include <tuple>
#include <type_traits>
#include <variant>
#include <vector>

#define SAME(...) static_assert(std::is_same_v<__VA_ARGS__>)

namespace tuples {
using Mixed = std::tuple<char, double, short, int, char, float>;
static_assert(sizeof(Mixed) == 32 && sizeof(std::tuple<char>) == 1 && sizeof(std::tuple<>) == 1);
static_assert(std::tuple_size_v<const Mixed> == 6 && std::tuple_size_v<std::pair<int, int>> == 2);
static_assert(std::tuple_size<std::array<int, 3>>::value == 3);
SAME(std::tuple_element_t<1, const Mixed>, const double);
SAME(std::tuple_element_t<1, std::pair<int, char>>, char);
SAME(std::tuple_element_t<1, std::array<int, 3>>, int);
static_assert(std::get<9>(std::make_tuple(0, 1, 2, 3, 4, 5, 6, 7, 8, 9)) == 9);
static_assert(std::make_tuple(1, 2) < std::make_tuple(1, 3L));
static_assert(!std::is_constructible_v<std::tuple<int, int>, int>);
static_assert(!std::is_constructible_v<std::tuple<int, int *>, int, float>);

std::tuple<std::vector<int>, int *, std::string> from_braces() { return {{1, 2}, 0, "text"}; }
std::tuple<int, int> from_nothing() { return {}; }
std::tuple<int, std::unique_ptr<int>> from_a_move() { return {1, std::make_unique<int>(2)}; }
void bind_names(std::map<int, int> &all, const std::array<int, 2> &sides, Mixed it) {
  for (auto &[key, value] : all) value = key;
  auto &[rows, columns] = sides;
  const auto [width, height] = sides;
  it = {1, 2, 3, 4, 5, 6};
}
void emplace(std::map<int, int> &all) {
  all.emplace(std::piecewise_construct, std::forward_as_tuple(1), std::forward_as_tuple());
}
}  // namespace tuples

namespace traits {
struct Empty {};
struct Owner {
  explicit Owner(int);
  Owner(Owner &&) noexcept;
  Owner &operator=(Owner &&);
  ~Owner();
  long size(int) const;
};
void trade(Owner &one, Owner &other) { std::swap(one, other); }
template <class... Types> std::common_type_t<Types...> common(int);
template <class...> Empty common(...);

SAME(std::common_type_t<const int &>, int);
SAME(std::common_type<char, char>::type, char);
SAME(std::common_type_t<int, unsigned, const long &>, long);
SAME(decltype(common<int, float, Empty *>(0)), Empty);
SAME(std::add_pointer_t<int &>, int *);
SAME(std::add_const_t<int *>, int *const);
SAME(std::add_lvalue_reference_t<void>, void);
SAME(std::remove_all_extents_t<int[2][3]>, int);
SAME(std::invoke_result_t<float (*)(int), char>, float);
SAME(std::invoke_result_t<decltype(&Owner::size), Owner &, int>, long);
SAME(std::result_of_t<std::minus<short>(int, int)>, short);
SAME(std::index_sequence_for<int, char>, std::index_sequence<0, 1>);
static_assert(std::is_invocable_r_v<int, float (*)()> && !std::is_invocable_r_v<int, void (*)()>);
static_assert(!std::is_invocable<int>::value && !std::is_invocable_r_v<void, int>);
static_assert(std::alignment_of<double>::value == 8 && sizeof(std::aligned_storage_t<9, 8>) == 16);
static_assert(std::rank_v<int[2][3]> == 2 && std::extent_v<int[2][3], 1> == 3);
static_assert(std::is_function_v<int()> && std::is_empty_v<Empty> && !std::is_object_v<int &>);
static_assert(std::disjunction_v<std::true_type, void>);
static_assert(!std::conjunction_v<std::negation<std::true_type>, void>);
static_assert(std::is_constructible_v<Owner, int> && !std::is_default_constructible_v<Owner>);
static_assert(std::is_nothrow_move_constructible_v<Owner> && !std::is_copy_constructible_v<Owner>);
static_assert(std::is_destructible_v<Owner> && !std::is_trivially_destructible_v<Owner>);
static_assert(std::is_trivially_copy_assignable_v<Empty> && !std::is_move_assignable_v<const int>);
static_assert(std::is_assignable_v<int &, char> && !std::is_copy_constructible_v<void>);
}  // namespace traits

namespace limits {
template <class T> using Of = std::numeric_limits<T>;
static_assert(Of<int>::epsilon() == 0 && Of<long>::signaling_NaN() == 0 && !Of<int>::is_iec559);
static_assert(Of<int>::digits10 == 9 && Of<unsigned long>::digits10 == 19 && Of<bool>::digits == 1);
static_assert(Of<float>::max_digits10 == 9 && Of<double>::max_digits10 == 17);
static_assert(Of<double>::is_iec559 && Of<float>::has_quiet_NaN && Of<char>::is_specialized);
}  // namespace limits

namespace iterators {
struct Counter {
  using iterator_category = std::forward_iterator_tag;
  using value_type = int;
  using difference_type = short;
  using pointer = void;
  using reference = int;
};
SAME(std::iterator_traits<Counter>::difference_type, short);
SAME(std::iterator_traits<const float *>::value_type, float);
SAME(std::iterator_traits<std::vector<int>::const_iterator>::reference, const int &);
SAME(std::vector<int>::pointer, int *);
SAME(std::map<int, char>::mapped_type, char);
SAME(std::deque<int>::difference_type, long);
}  // namespace iterators

namespace numbers {
static_assert(sizeof(std::complex<float>) == 8 && alignof(std::complex<float>) == 4);
double mix(std::complex<double> z, std::complex<float> narrow) {
  z += 2.0 * std::conj(z) / std::exp(-z) - 1.0;
  z *= 2;
  z = narrow;
  return z == 0.0 ? std::abs(std::sqrt(z)) : std::real(z) + std::exp(1.f) + std::abs(-1);
}
}  // namespace numbers

namespace members {
static_assert(sizeof(std::condition_variable) == 48 && sizeof(std::promise<int>) == 24);
static_assert(sizeof(std::exception_ptr) == 8 && sizeof(std::exception) == 8);
struct Failure : std::exception {
  const char *what() const noexcept override;
};
struct Worker : std::enable_shared_from_this<Worker> {
  std::mutex guard;
  std::condition_variable wake;
  std::deque<std::pair<std::function<void()>, std::promise<bool>>> tasks;
  std::variant<std::monostate, int, std::string> setting = 4;
  std::exception_ptr failure;
  std::chrono::steady_clock::duration::rep ticks;
  void run(std::ifstream &file, void *memory) {
    if (guard.try_lock()) failure = std::current_exception();
    if (failure != nullptr) std::rethrow_exception(failure);
    if (posix_memalign(&memory, 64, 128)) throw std::domain_error("no memory");
    file.precision(file.precision() + file.peek() + file.gcount());
    setting = "text";
    wake.notify_all();
  }
};
}  // namespace members
