// CUB's loads and stores that a thread does alone.
//
// Mentioned as: LoadDirect* StoreDirect* cub/ThreadLoad cub/ThreadStore cub/CacheLoadModifier
//   cub/CacheStoreModifier cub/LOAD_DEFAULT cub/LOAD_LDG
#pragma once
#pragma clang system_header
#pragma clang force_cuda_host_device begin

namespace cub {

enum CacheLoadModifier {
  LOAD_DEFAULT,
  LOAD_CA,
  LOAD_CG,
  LOAD_CS,
  LOAD_CV,
  LOAD_LDG,
  LOAD_VOLATILE,
};
enum CacheStoreModifier { STORE_DEFAULT, STORE_WB, STORE_CG, STORE_CS, STORE_WT, STORE_VOLATILE };

template <CacheLoadModifier, class Iterator> auto ThreadLoad(Iterator from) { return *from; }
template <CacheLoadModifier How, class T> auto ThreadLoad(T *from) {
  if constexpr (How == LOAD_VOLATILE && __is_scalar(T)) return *(volatile T *)from;
  else return *from;
}
template <CacheStoreModifier, class Iterator, class T> void ThreadStore(Iterator to, T value) {
  *to = value;
}
template <CacheStoreModifier How, class T> void ThreadStore(T *to, T value) {
  if constexpr (How == STORE_VOLATILE && __is_scalar(T)) *(volatile T *)to = value;
  else *to = value;
}

// `index` is where a thread's `item` lies in the tile. Kernels work on the items past the end too,
// and then drop them, so a load gives those some value.
#define __CUDALINT_DIRECT(Order, index, ...)                                     \
  template <__VA_ARGS__ class Iterator, class T, int Items>                      \
  void LoadDirect##Order(int rank, Iterator from, T (&items)[Items]) {           \
    for (int item = 0; item < Items; ++item) items[item] = from[index];          \
  }                                                                              \
  template <__VA_ARGS__ class Iterator, class T, int Items, class Filler = T>    \
  void LoadDirect##Order(int rank, Iterator from, T (&items)[Items], int valid,  \
                         Filler filler = __cudalint::opaque<Filler>()) {         \
    for (int item = 0; item < Items; ++item) {                                   \
      if (index < valid) items[item] = from[index];                              \
      else items[item] = filler;                                                 \
    }                                                                            \
  }                                                                              \
  template <__VA_ARGS__ class Iterator, class T, int Items>                      \
  void StoreDirect##Order(int rank, Iterator to, T (&items)[Items]) {            \
    for (int item = 0; item < Items; ++item) to[index] = items[item];            \
  }                                                                              \
  template <__VA_ARGS__ class Iterator, class T, int Items>                      \
  void StoreDirect##Order(int rank, Iterator to, T (&items)[Items], int valid) { \
    for (int item = 0; item < Items; ++item)                                     \
      if (index < valid) to[index] = items[item];                                \
  }
__CUDALINT_DIRECT(Blocked, rank * Items + item)
__CUDALINT_DIRECT(Striped, item * Threads + rank, int Threads, )
__CUDALINT_DIRECT(WarpStriped, (rank / 32 * Items + item) * 32 + rank % 32)

template <class T, int Items>
void LoadDirectBlockedVectorized(int rank, T *from, T (&items)[Items]) {
  cub::LoadDirectBlocked(rank, from, items);
}
template <class T, int Items>
void StoreDirectBlockedVectorized(int rank, T *to, T (&items)[Items]) {
  cub::StoreDirectBlocked(rank, to, items);
}

}  // namespace cub

#pragma clang force_cuda_host_device end
