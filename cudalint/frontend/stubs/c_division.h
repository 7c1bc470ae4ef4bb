// A quotient with its remainder, for each width of integer.
//
// Mentioned as: std::div std::div_t ldiv lldiv ldiv_t lldiv_t
#pragma once
#pragma clang system_header
#pragma clang force_cuda_host_device begin

struct ldiv_t {
  long quot, rem;
};
struct lldiv_t {
  long long quot, rem;
};
inline ldiv_t ldiv(long a, long b) { return {a / b, a % b}; }
inline lldiv_t lldiv(long long a, long long b) { return {a / b, a % b}; }

namespace std {
using ::div_t, ::ldiv_t, ::lldiv_t, ::div, ::ldiv, ::lldiv;
inline ldiv_t div(long a, long b) { return ldiv(a, b); }
inline lldiv_t div(long long a, long long b) { return lldiv(a, b); }
}  // namespace std

#pragma clang force_cuda_host_device end
