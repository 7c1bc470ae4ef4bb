// Strings and streams. Nothing is known of their contents, but for a string's length.
//
// Mentioned as: string string_view to_string stoi stol stoll stoul stoull stof stod cout cerr cin
//   clog endl ostream istream ifstream ofstream fstream stringstream ostringstream istringstream
#pragma once
#pragma clang system_header
#include "std.h"
#pragma clang force_cuda_host_device begin

namespace std {

struct string {
  using size_type = size_t;
  using value_type = char;
  struct __characters {
    void *__state[3];
    void change();
  } __text;
  size_t __count;
  static constexpr size_t npos = -1;
  string() { clear(); }
  string(const char *text) { resize(strlen(text)); }
  string(const char *, size_t count) { resize(count); }
  template <class Char> string(Char *, Char *) { resize(__unknown()); }
  string(size_t count, char) { resize(count); }
  size_t size() const { return __count; }
  size_t length() const { return size(); }
  bool empty() const { return size() == 0; }
  const char *c_str() const;
  char *data() const, *begin() const, *end() const;
  char &operator[](size_t) const, &at(size_t) const, &front() const, &back() const;
  string substr(size_t, size_t = npos) const;
  int compare(const string &) const;
  size_t find(const string &, size_t = 0) const, find(char, size_t = 0) const;
  size_t rfind(const string &, size_t = npos) const, rfind(char, size_t = npos) const;
  void resize(size_t count, char = 0) { __text.change(), __count = count; }
  void clear() { resize(0); }
  void push_back(char) { resize(__count + 1); }
  void reserve(size_t) {}
  string &append(const string &more) { return resize(__count + more.__count), *this; }
  string &operator+=(const string &more) { return append(more); }
  string &operator+=(char last) { return push_back(last), *this; }
  size_t find_first_not_of(const string &, size_t = 0) const;
  size_t find_last_not_of(const string &, size_t = npos) const;
  template <class... Given> size_t find_first_of(Given...) const { return __unknown(); }
  template <class... Given> size_t find_last_of(Given...) const { return __unknown(); }
  string &erase(size_t, size_t = npos) { return resize(__unknown()), *this; }
  template <class... Given> string &replace(Given...) { return erase(0); }
  static size_t __unknown() { return __cudalint::opaque<size_t>(); }
};
using string_view = string;
inline string operator+(string first, const string &second) { return first += second; }
inline string operator+(string first, char last) { return first += last; }
// A literal is not made into a new string, so that two tests for one word agree.
bool operator==(const string &, const string &), operator==(const string &, const char *);
inline bool operator!=(const string &one, const string &other) { return !(one == other); }
inline bool operator!=(const string &one, const char *other) { return !(one == other); }
bool operator<(const string &, const string &);

template <class T> string to_string(T);
int stoi(const string &, size_t * = nullptr, int = 10);
long stol(const string &, size_t * = nullptr, int = 10);
long long stoll(const string &, size_t * = nullptr, int = 10);
unsigned long stoul(const string &, size_t * = nullptr, int = 10);
unsigned long long stoull(const string &, size_t * = nullptr, int = 10);
float stof(const string &, size_t * = nullptr);
double stod(const string &, size_t * = nullptr);

using streamsize = long;

// One type serves for every stream.
struct ios {
  enum { app = 1, ate = 2, binary = 4, in = 8, out = 16, trunc = 32, beg = 0, cur = 1, end = 2 };
  using openmode = int;
  void *__state;
  ios();
  ios(const string &, int mode = 0);
  template <class T> ios &operator<<(const T &) { return *this; }
  template <class T> ios &operator>>(T &);
  explicit operator bool() const;
  bool operator!() const, is_open() const, good() const, fail() const, eof() const;
  ios &read(char *, streamsize), &write(const char *, streamsize), &seekg(long, int = 0), &flush();
  void open(const string &, int mode = 0), close(), clear();
  streamsize precision(streamsize = 0) const { return __cudalint::opaque<streamsize>(); }
  streamsize gcount() const { return __cudalint::opaque<streamsize>(); }
  int peek() { return flush(), __cudalint::opaque<int>(); }  // it may change the stream's state
  long tellg();
  string str() const;
};
using ios_base = ios;
using ostream = ios;
using istream = ios;
using fstream = ios;
using ifstream = ios;
using ofstream = ios;
using stringstream = ios;
using istringstream = ios;
using ostringstream = ios;
extern ios cin, cout, cerr, clog;
ios &getline(ios &, string &, char = '\n');

// Manipulators.
void endl(ios &), flush(ios &), fixed(ios &), scientific(ios &), hex(ios &), dec(ios &);
void left(ios &), right(ios &), boolalpha(ios &);
int setw(int), setprecision(int), setfill(char);

}  // namespace std

#pragma clang force_cuda_host_device end
