// `std::align`, which moves a pointer and shrinks the room that is left.
//
// Mentioned as: std/align
#pragma once
#pragma clang system_header
#pragma clang force_cuda_host_device begin

namespace std {
template <class Pointer> void *align(size_t alignment, size_t bytes, Pointer &place, size_t &room) {
  size_t skipped = __cudalint::opaque<size_t>();
  room -= skipped;
  return place = (char *)place + skipped;
}
}  // namespace std

#pragma clang force_cuda_host_device end
