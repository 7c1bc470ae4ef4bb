// Each function's result is worked out by a compiler, and by cudalint as the size of a block.
// cudalint must have the same number for those named `exact_`, and that or none for the others.
#include <algorithm>
#include <atomic>
#include <cmath>
#include <complex>
#include <cstdlib>
#include <cstring>
#include <functional>
#include <map>
#include <memory>
#include <numeric>
#include <string>
#include <tuple>
#include <variant>
#include <vector>

struct Base {
  int threads = 3;
  Base() { threads = 7; }
};
struct Derived : Base { int blocks = 1; };
struct Later : Base {
  int blocks;
  Later() { blocks = threads + 1; }
};
template <int N> struct Shape {
  int side;
  Shape() { side = N; }
};
template <int N> struct Tile : Shape<N> {};
struct Preset { int width = 4; };
struct Presets { Preset pair[2]; };

int exact_base_under_braces() { Derived it{}; return it.threads; }
int exact_base_by_default() { Derived it; return it.threads; }
int exact_base_before_a_constructor() { return Later().blocks; }
int exact_elements_under_braces() { Base all[2]{}; return all[1].threads; }
int exact_elements_left_out() { Preset all[3] = {{1}}; return all[2].width; }
int exact_elements_of_a_member() { Presets it{}; return it.pair[1].width; }
int maybe_dependent_base() { Tile<9> it{}; return it.side; }

struct Plan {
  std::vector<int> sides{1, 2};
  int rows = 64;
  int blocks = rows / 32;
};
struct Job { Plan plan; };
struct Planner {
  int rows = 96;
  int blocks() { return Plan{{}, rows}.blocks; }
};
struct Nameless {
  struct { int first, second; };
  int third;
};
int changes_its_copy(Plan plan) { return plan.sides[0] = 5; }

int exact_default_from_a_member() { return Plan{{}, 128}.blocks; }
int exact_default_in_a_method() { return Planner().blocks(); }
int exact_copy() { Job one; Job other = one; other.plan.sides[0] = 8; return one.plan.sides[0]; }
int exact_assignment() { Plan one, other; other = one; other.sides[0] = 8; return one.sides[0]; }
int exact_argument() { Plan plan; changes_its_copy(plan); return plan.sides[0]; }
int maybe_nameless_struct() { Nameless it{{1, 2}, 3}; return it.second; }

struct Counter {
  int at;
  bool next() { return at++ < 100; }
};
void leaves_early(int &count) {
  for (int i = 0; i < 100; ++i)
    if (++count, i == 60) return;
}

int exact_last_test_of_few() { int left = 3; while (left-- > 0); return left + 5; }
int exact_last_test_of_many() { int left = 1000; while (left-- > 0); return left + 5; }
int exact_last_test_in_a_call() { Counter it{0}; while (it.next()); return it.at; }
int exact_long_doubling() { int bits = 0; for (long n = 1; n < 1L << 40; n *= 2) ++bits; return bits; }
int maybe_return_from_a_loop() { int count = 0; leaves_early(count); return count; }
int maybe_wrapping() { int count = 0; for (unsigned char c = 250; c != 4; ++c) ++count; return count; }

int length = 2;
int bytes = length * 4;
int exact_global_from_another() { length = 7; return bytes; }

struct Options { int rows, columns; };
void sets(int &value) { value = 4; }

int exact_cleared() { Options it{1, 2}; memset(&it, 0, sizeof it); return it.columns + 3; }
int exact_bytes_copied() { Options to{1, 2}, from{3, 4}; memcpy(&to, &from, sizeof to); return to.rows; }
int exact_moved_vector() { std::vector<int> from{3, 1}; auto to = std::move(from); return from.size(); }
int exact_moved_pointer() { auto from = std::make_unique<int>(3); auto to = std::move(from); return !from; }
int exact_tie_and_ignore() { int a = 1; std::tie(a, std::ignore) = std::make_pair(4, 5); return a; }
int exact_tie_of_four() { int a = 1, b, c, d; std::tie(a, b, c, d) = std::make_tuple(4, 5, 6, 7); return a; }
int exact_invoke() { int value = 1; std::invoke(sets, value); return value; }
int exact_sum() { std::vector<int> all{1, 2, 3}; return std::accumulate(all.begin(), all.end(), 0); }
int exact_rounding() { double half = 2.5; return std::lround(half) + 10 * std::rint(half); }
int exact_bits() { int bits = 24; return __builtin_popcount(bits) + 10 * __builtin_ctz(bits); }

struct Named { std::string name; int id; };
int &last_of(int &first, int &second) { return ++first, second; }

int exact_literal() { const char *text = "a\tb\xff\0c"; return strlen(text); }
int exact_joined_strings() { std::string it = "ab"; it += std::string("cd") + "e" + 'f'; return it.size(); }
int exact_cleared_string() { std::string it(9, ' '); it.clear(); it.push_back('a'); return it.length(); }
int exact_string_in_braces() { return Named{"four", 1}.name.size(); }
int exact_place_after_a_comma() { int a = 1, b = 2; last_of(a, b) = 7; return a + b; }
int maybe_erased_string() { std::string it = "abcd"; it.erase(1); return it.size(); }
int maybe_from_a_map() { std::map<int, int> sides{{1, 64}}; return sides.at(1); }
int maybe_greatest() { int sides[] = {8, 64, 16}; return *std::max_element(sides, sides + 3); }

struct Width { int width = 8; int area() { return width * 2; } };
struct Height { long height = 3; Height() {} Height(int it) : height(it) {} int twice() { return height * 2; } };
struct Box : Width, Height {
  int depth = 2;
  Box() {}
  Box(int it) : Height(it) {}
  int volume() { return width * height * depth; }
};
struct Crate : Box { int lid() { return twice() + 1; } };
struct Runner { virtual ~Runner() {} };
struct Sized : Runner, Width { virtual void run() {} int own() { return area(); } };
struct Plain { int first; };
struct Second { int second; };
struct Both : Plain, Second { int third; };
int height_of(Height *it) { return it->height; }

int exact_second_base() { return Box().volume(); }
int exact_second_base_constructed() { return Box(5).volume(); }
int exact_second_base_written() { Box it; it.height = 9; return it.twice() + it.width; }
int exact_second_base_by_pointer() { Crate it; return height_of(&it) + it.lid(); }
int exact_second_base_in_braces() { Both it{{1}, {20}, 300}; return it.first + it.second + it.third; }
int exact_base_behind_a_table() { Sized it; it.width = 6; return it.own(); }
int maybe_back_from_a_second_base() { Box it; Height &base = it; return static_cast<Box &>(base).depth; }
int maybe_dynamic_cast() { Sized it; Runner &base = it; return dynamic_cast<Sized &>(base).width; }
int exact_case_range() { int k = 20; switch (k) { case 1 ... 16: return 1; case 17 ... 32: return 2; } return 3; }

struct Sizer {
  int base = 5;
  virtual int size() const { return 1; }
  int scaled(int by) const { return base * by; }
};
struct Doubler : Sizer {
  int size() const override { return 2 * base; }
};
struct Marked { virtual int mark() const { return 1; } };
struct MarkedDoubler : Doubler, Marked {
  int mark() const override { return base + 1; }
};
struct Shared : virtual Sizer {
  int size() const override { return 3; }
};
struct Early : Sizer {
  int seen;
  Early() { seen = size(); }
  int size() const override { return 4; }
};
struct Late : Early {
  int size() const override { return 9; }
};

int exact_override_on_the_heap() { std::unique_ptr<Sizer> it(new Doubler); return it->size(); }
int maybe_override_of_a_later_base() { MarkedDoubler it; Marked *base = &it; return base->mark(); }
int maybe_override_of_a_virtual_base() { Shared it; Sizer *base = &it; return base->size(); }
int maybe_override_in_a_constructor() { return Late().seen; }
int exact_pointer_to_a_method() { return std::invoke(&Sizer::scaled, Sizer(), 3); }
int exact_stored_function() {
  int n = 1;
  std::function<int(int)> add = [&](int more) { return n += more; };
  n = 10;
  return add(2) + n;
}
int exact_bound_arguments() {
  using namespace std::placeholders;
  const auto less = std::bind([](int a, int b, int c) { return a - b - c; }, _2, 3, _1);
  return less(1, 20);
}
int exact_applied_tuple() { return std::apply(std::multiplies<int>(), std::make_tuple(6, 7)); }
int exact_place_in_a_list() {
  const int sides[] = {8, 16, 16, 32};
  return std::find(sides, sides + 4, 16) - sides + *std::prev(sides + 4);
}

using Six = std::tuple<int, long, char, int, float, int>;
Six six_from(int n) { return {n, n + 1, 3, 4, 5, 6}; }
auto eleven() { return std::make_tuple(1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11); }
auto nine() { return std::make_tuple(1, 2, 3, 4, 5, 6, 7, 8, 9); }

int exact_tuple_of_lvalues() { int a = 2, b = 5; return std::get<1>(std::tuple<int, int>(a, b)); }
int exact_tuple_by_default() { std::tuple<int, int> it; return std::get<1>(it) + 3; }
int exact_tuple_deduced() { std::tuple it(4, 2.5); return std::get<int>(it); }
int exact_tuple_narrowed() { long n = 30; std::tuple<int, short> it{n, n}; return std::get<0>(it); }
int exact_tuple_converted() {
  std::tuple<long, int> it = std::make_tuple(1, 7.5);
  return std::get<1>(it);
}
int exact_tuple_of_a_pair() {
  std::tuple<long, int> it = std::make_pair(1, 7);
  return std::get<1>(it);
}
int exact_tuple_copied() {
  Six one = six_from(1), other = one;
  std::get<0>(other) = 9;
  return std::get<0>(one);
}
int exact_tuple_assigned() { Six one, other = six_from(8); one = other; return std::get<1>(one); }
int exact_tuple_of_a_vector() {
  std::vector<int> sides(3);
  std::tuple<std::vector<int>, int> it(sides, 1);
  std::get<0>(it).push_back(1);
  return sides.size() * 10 + std::get<0>(it).size();
}
int exact_tuple_of_only_a_vector() {
  return std::get<0>(std::make_tuple(std::vector<int>(3))).size();
}
int exact_tuple_of_records() { return std::get<1>(std::make_tuple(Preset{2}, Preset{6})).width; }
int exact_tuple_in_a_tuple() { return std::get<1>(std::get<0>(std::make_tuple(six_from(4), 1))); }
int exact_tuple_of_a_reference() {
  int n = 1;
  std::get<0>(std::make_tuple(std::ref(n), 2)) = 8;
  return n;
}
int exact_tuple_in_a_vector() {
  std::vector<std::tuple<int, int>> all;
  all.emplace_back(3, 4);
  return std::get<1>(all[0]);
}
int exact_tuples_in_a_table() {
  const std::tuple<int, int> all[] = {{1, 2}, {3, 4}};
  return std::get<0>(all[1]);
}
int exact_tuples_in_a_list() {
  std::vector<std::tuple<int, int>> all{{1, 2}, {3, 4}};
  return std::get<0>(all[1]);
}
int exact_tuple_in_a_record() {
  struct { std::tuple<int, int> sides; } it{{5, 6}};
  return std::get<1>(it.sides);
}
int exact_tuple_of_nine() { return std::get<8>(nine()); }
int exact_tuple_of_eleven() { return std::get<10>(eleven()) * std::get<7>(eleven()); }
int exact_tie_of_one() { int a = 1; std::tie(a) = std::make_tuple(4); return a; }
int exact_tie_of_six() {
  int a, b, c, d, e, f;
  std::tie(a, b, c, d, e, f) = six_from(7);
  return b * f;
}
int exact_tie_of_nine() { int a, z; std::tie(a, a, a, a, a, a, a, a, z) = nine(); return a * z; }
int exact_tie_to_a_tie() {
  int a = 1, b = 2, c = 3, d = 4;
  std::tie(a, b) = std::tie(c, d);
  return b;
}
int exact_binding_of_one() { auto [a] = std::make_tuple(4); return a; }
int exact_binding_of_six() { const auto [a, b, c, d, e, f] = six_from(7); return b * f; }
int exact_binding_by_reference() {
  Six it;
  auto &[a, b, c, d, e, f] = it;
  d = 5;
  return std::get<3>(it);
}
int exact_binding_of_a_tie() { int a = 1, b = 2; auto [x, y] = std::tie(a, b); y = 6; return b; }
int exact_binding_of_a_pair() {
  auto [a, b] = std::make_pair(std::tuple_size_v<Six>, 2);
  return a * b;
}
int maybe_binding_of_nine() { auto [a, b, c, d, e, f, g, h, i] = nine(); return i; }
int exact_forwarded_tuple() { int n = 3; return std::get<1>(std::forward_as_tuple(n, n + 1)); }
int exact_joined_tuples() {
  return std::get<7>(std::tuple_cat(six_from(1), std::tuple<>(), nine()));
}
int exact_compared_tuples() {
  return (six_from(1) < six_from(2)) + 2 * (six_from(1) == six_from(2));
}

int exact_operator_of_a_type() { return std::divides<int>()(7.5, 2) + std::less_equal<>()(1, 1); }
int exact_complex_product() { std::complex<float> z(1, 2); z *= z + 1.f; return z.imag(); }
int maybe_complex_length() { return std::abs(std::complex<double>(3, 4)); }
int maybe_string_of_a_range() {
  std::string all = "four";
  return std::string(all.begin(), all.end()).size();
}
int maybe_string_replaced() { std::string it = "four"; it.replace(0, 2, "x"); return it.size(); }
int maybe_place_in_a_string() { return std::string("a/b").find_last_of('/'); }
int maybe_exchanged_atomic() {
  std::atomic<int> it{4};
  int seen = 1;
  it.compare_exchange_strong(seen, 2);
  return seen;
}
int maybe_held_by_a_variant() {
  int n = 1;
  std::variant<int *, float> it = &n;
  *std::get<0>(it) = 7;
  return n;
}
int exact_swapped_owners() {
  auto one = std::make_unique<int>(3), other = std::make_unique<int>(4);
  std::swap(one, other);
  return *one * 10 + *other;
}
int exact_swapped_vectors() {
  std::vector<int> one{1, 2}, other{3};
  std::swap(one, other);
  return one[0] * 10 + other.size();
}
int exact_quotient_and_remainder() { return std::div(47, 5).quot * 10 + std::div(47L, 5L).rem; }
