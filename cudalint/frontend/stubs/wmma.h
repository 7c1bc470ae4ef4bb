// Warp matrix fragments. Which lane holds which element is not known.
//
// Mentioned as: nvcuda wmma
// Replaces: mma.h
#pragma once
#pragma clang system_header
#include "half.h"
#pragma clang force_cuda_host_device begin

namespace __cudalint {

// A lane's part in a warp's load or store of a tile.
void collective_tile(const void *line, size bytes, bool is_write);

// The lanes meet before and after, so it makes no difference which of them takes a line.
template <class T>
void move_tile(const T *first, int lines, int length, unsigned pitch, bool is_write) {
  unsigned lane = ((threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x) % 32;
  barrier(warp);
  if (lane < lines) collective_tile(first + (long)lane * pitch, length * sizeof(T), is_write);
  barrier(warp);
}

}  // namespace __cudalint

namespace nvcuda::wmma {

struct matrix_a;
struct matrix_b;
struct accumulator;
struct row_major;
struct col_major;
enum layout_t { mem_row_major, mem_col_major };
namespace precision {
struct tf32;
}
template <class T> struct __element { using type = T; };
template <> struct __element<precision::tf32> { using type = float; };

template <class Use, int M, int N, int K, class T, class Layout = void> struct fragment {
  using element_type = T;
  using storage_element_type = typename __element<T>::type;
  static constexpr int __rows = __is_same(Use, matrix_b) ? K : M;
  static constexpr int __columns = __is_same(Use, matrix_a) ? K : N;
  // Factors of halves are held twice, or more.
  static constexpr int num_elements =
      __is_same(T, __half) && !__is_same(Use, accumulator) ? 16 : __rows * __columns / 32;
  static constexpr int num_storage_elements = num_elements;
  storage_element_type x[num_elements];
};

float __float_to_tf32(float);

template <class Fragment, class T> void fill_fragment(Fragment &to, T value);
template <class Fragment, class... Rest> void mma_sync(Fragment &to, const Rest &...);

template <class Fragment, class T>
void __move(const T *tile, unsigned pitch, bool is_by_rows, bool is_write) {
  if (is_by_rows)
    __cudalint::move_tile(tile, Fragment::__rows, Fragment::__columns, pitch, is_write);
  else
    __cudalint::move_tile(tile, Fragment::__columns, Fragment::__rows, pitch, is_write);
}

template <class Fragment, class T>
void load_matrix_sync(Fragment &to, const T *from, unsigned pitch, layout_t layout) {
  __move<Fragment>(from, pitch, layout == mem_row_major, false);
  fill_fragment(to, 0);
}
template <class Use, int M, int N, int K, class Element, class Layout, class T>
void load_matrix_sync(fragment<Use, M, N, K, Element, Layout> &to, const T *from, unsigned pitch) {
  load_matrix_sync(to, from, pitch, __is_same(Layout, row_major) ? mem_row_major : mem_col_major);
}
template <class Fragment, class T>
void store_matrix_sync(T *to, const Fragment &, unsigned pitch, layout_t layout) {
  __move<Fragment>(to, pitch, layout == mem_row_major, true);
}

}  // namespace nvcuda::wmma

#pragma clang force_cuda_host_device end
