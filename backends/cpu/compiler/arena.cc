#include "backends/cpu/compiler/arena.h"

#include <new>

#include "core/tensor/allocator.h"

namespace ug {
namespace {

// No machine has this much, and adding a tensor to it cannot wrap around.
constexpr size_t kLargestArena = size_t{1} << 62;

size_t Padded(size_t bytes) {
  return (bytes / kAlignment + (bytes % kAlignment != 0 || bytes == 0)) * kAlignment;
}

}  // namespace

size_t ArenaPlanner::Take(size_t bytes) {
  bytes = Padded(bytes);
  if (const auto fit = by_size_.lower_bound({bytes, 0}); fit != by_size_.end()) {
    const auto [room, offset] = *fit;
    RemoveGap(gaps_.find(offset));
    if (room > bytes) AddGap(offset + bytes, room - bytes);
    return offset;
  }
  // A gap at the end needs only to be extended.
  if (!gaps_.empty()) {
    if (const auto last = std::prev(gaps_.end()); last->first + last->second == size_) {
      size_ = last->first;
      RemoveGap(last);
    }
  }
  if (size_ + bytes > kLargestArena) throw std::bad_alloc();
  return std::exchange(size_, size_ + bytes);
}

void ArenaPlanner::Return(size_t offset, size_t bytes) {
  bytes = Padded(bytes);
  if (const auto next = gaps_.find(offset + bytes); next != gaps_.end()) {
    bytes += next->second;
    RemoveGap(next);
  }
  if (auto before = gaps_.lower_bound(offset); before != gaps_.begin()) {
    if (--before; before->first + before->second == offset) {
      offset = before->first;
      bytes += before->second;
      RemoveGap(before);
    }
  }
  AddGap(offset, bytes);
}

void ArenaPlanner::AddGap(size_t offset, size_t bytes) {
  gaps_.emplace(offset, bytes);
  by_size_.emplace(bytes, offset);
}

void ArenaPlanner::RemoveGap(Gaps::iterator gap) {
  by_size_.erase({gap->second, gap->first});
  gaps_.erase(gap);
}

}  // namespace ug
