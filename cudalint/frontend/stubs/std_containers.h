// Maps, sets and queues. Nothing is known of their contents.
//
// Mentioned as: map unordered_map set unordered_set list deque queue
#pragma once
#pragma clang system_header
#include "std.h"
#pragma clang force_cuda_host_device begin

namespace std {

template <class T> struct hash {
  size_t operator()(const T &) const;
};

template <class Key, class Item> struct __collection {
  using value_type = Item;
  using key_type = Key;
  using size_type = size_t;
  using difference_type = ptrdiff_t;
  using iterator = Item *;
  using const_iterator = const Item *;
  void *__state[6];
  size_t size() const, count(const Key &) const;
  bool empty() const, contains(const Key &) const;
  Item *begin() const, *end() const, *find(const Key &) const, &front() const, &back() const;
  const Item *cbegin() const { return begin(); }
  const Item *cend() const { return end(); }
  pair<Item *, bool> insert(const Item &);
  template <class... Arguments> pair<Item *, bool> emplace(const Arguments &...);
  template <class Which> Item *erase(const Which &);
  void clear(), reserve(size_t), push(const Item &), push_back(const Item &), pop(), pop_front();
};

template <class Key, class Value, class...> struct map : __collection<Key, pair<Key, Value>> {
  using mapped_type = Value;
  map();
  map(initializer_list<pair<Key, Value>>);
  Value &operator[](const Key &), &at(const Key &) const;
};
template <class Key, class...> struct set : __collection<Key, Key> {
  set();
  set(initializer_list<Key>);
  template <class Iterator> set(Iterator first, Iterator last);
  Key &operator[](size_t) const;  // for `deque`
};
template <class Key, class Value, class... Rest> struct unordered_map : map<Key, Value> {
  using map<Key, Value>::map;
};
template <class Key, class...> struct unordered_set : set<Key> {
  using set<Key>::set;
};
template <class T> using list = set<T, void>;
template <class T> using deque = list<T>;
template <class T> using queue = list<T>;

}  // namespace std

#pragma clang force_cuda_host_device end
