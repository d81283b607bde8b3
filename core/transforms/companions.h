// What a transform keeps for a tensor, for as long as anything else holds that tensor.

#ifndef UNIGRAD_CORE_TRANSFORMS_COMPANIONS_H_
#define UNIGRAD_CORE_TRANSFORMS_COMPANIONS_H_

#include <algorithm>

#include "core/tensor/hash_map.h"
#include "core/tensor/tensor.h"

namespace ug {

// It drops the entries that nobody can ask for whenever it has grown by half, so its size follows
// that of the live tensors, at a constant cost for each entry.
template <typename Companion>
class Companions {
 public:
  // Lasts until the next Add.
  const Companion* Find(const Tensor& tensor) const {
    const auto found = entries_.find(&tensor);
    return found == entries_.end() ? nullptr : &found->second.companion;
  }

  // `like` is a tensor of about the companion's size.
  void Add(TensorRef tensor, Companion companion, const Tensor& like) {
    if (weight_ > limit_) DropUnheld();
    const int64_t weight = kOverhead + (like.on_host() ? static_cast<int64_t>(like.bytes()) : 0);
    weight_ += weight;
    const Tensor* key = tensor.get();
    entries_.try_emplace(key).first->second = {std::move(tensor), std::move(companion), weight};
  }

  void Clear() { entries_.clear(); }

 private:
  static constexpr int64_t kOverhead = 4096;

  struct Entry {
    TensorRef tensor;
    Companion companion;
    int64_t weight = 0;
  };

  void DropUnheld() {
    HashMap<const Tensor*, Entry> held;
    weight_ = 0;
    for (const auto& [key, entry] : entries_) {
      if (entry.tensor->unique()) continue;
      weight_ += entry.weight;
      held[key] = entry;
    }
    entries_ = std::move(held);
    limit_ = weight_ + std::max(weight_ / 2, 32 * kOverhead);
  }

  HashMap<const Tensor*, Entry> entries_;
  int64_t weight_ = 0;
  int64_t limit_ = 32 * kOverhead;
};

}  // namespace ug

#endif  // UNIGRAD_CORE_TRANSFORMS_COMPANIONS_H_
