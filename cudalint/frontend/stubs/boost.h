// Boost's smart pointers, which older projects have in the place of the standard ones.
//
// Mentioned as: boost::
// Replaces: boost/shared_ptr.hpp boost/scoped_ptr.hpp boost/make_shared.hpp boost/smart_ptr.hpp
#pragma once
#pragma clang system_header
#include "std_wrappers.h"

namespace boost {
using std::make_shared, std::shared_ptr;
template <class T> using scoped_ptr = std::unique_ptr<T>;
}  // namespace boost
