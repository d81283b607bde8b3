// A hash map that survives a failed allocation. Abseil's does not: it takes on its new capacity, or
// marks a slot as full, before it has the memory, and its destructor then crashes.

#ifndef UNIGRAD_CORE_TENSOR_HASH_MAP_H_
#define UNIGRAD_CORE_TENSOR_HASH_MAP_H_

#include <utility>

#include "absl/container/flat_hash_map.h"
#include "core/tensor/allocator.h"

namespace ug {

// Abseil's, which is only ever asked to move an entry into room that it has. Nothing is erased, so
// its size tells how much room that is. Moving a key or a value must not throw.
template <typename Key, typename Value>
class HashMap {
  using Defaults = absl::flat_hash_map<Key, Value>;
  using Table =
      absl::flat_hash_map<Key, Value, typename Defaults::hasher, typename Defaults::key_equal,
                          PoolAllocator<std::pair<const Key, Value>>>;

 public:
  HashMap() = default;
  HashMap(HashMap&&) noexcept = default;
  HashMap& operator=(HashMap&&) noexcept = default;

  bool empty() const { return table_.empty(); }
  size_t size() const { return table_.size(); }
  auto begin() const { return table_.begin(); }
  auto end() const { return table_.end(); }
  auto find(const Key& key) { return table_.find(key); }
  auto find(const Key& key) const { return table_.find(key); }
  bool contains(const Key& key) const { return table_.contains(key); }
  const Value& at(const Key& key) const { return table_.at(key); }

  void clear() { table_ = Table(); }
  auto try_emplace(Key key, Value value = {}) {  // NOLINT(performance-unnecessary-value-param)
    ReserveOne();
    return table_.try_emplace(std::move(key), std::move(value));
  }
  Value& operator[](Key key) { return try_emplace(std::move(key)).first->second; }

  // After this the next insertion cannot fail.
  void ReserveOne() {
    if (4 * table_.size() + 4 > 3 * table_.capacity()) [[unlikely]]
      Grow();
  }

 private:
  [[gnu::noinline]] void Grow() {
    Table larger(table_.empty() ? 15 : 2 * table_.capacity());
    for (auto& entry : table_) {
      // The old table is only destroyed afterwards, so it does not miss its keys.
      larger.try_emplace(std::move(const_cast<Key&>(entry.first)), std::move(entry.second));
    }
    table_.swap(larger);
  }

  Table table_;
};

}  // namespace ug

#endif  // UNIGRAD_CORE_TENSOR_HASH_MAP_H_
