// Plans offsets in one block of memory, for buffers that come and go in a known order.

#ifndef UNIGRAD_BACKENDS_CPU_COMPILER_ARENA_H_
#define UNIGRAD_BACKENDS_CPU_COMPILER_ARENA_H_

#include <cstddef>
#include <map>
#include <set>
#include <utility>

namespace ug {

// Best fit, with neighbouring gaps merged. Each call takes logarithmic time.
class ArenaPlanner {
 public:
  // Throws std::bad_alloc rather than let the size overflow.
  size_t Take(size_t bytes);
  void Return(size_t offset, size_t bytes);

  size_t size() const { return size_; }

 private:
  using Gaps = std::map<size_t, size_t>;

  void AddGap(size_t offset, size_t bytes);
  void RemoveGap(Gaps::iterator gap);

  size_t size_ = 0;
  Gaps gaps_;                                    // Offset and size.
  std::set<std::pair<size_t, size_t>> by_size_;  // Size and offset.
};

}  // namespace ug

#endif  // UNIGRAD_BACKENDS_CPU_COMPILER_ARENA_H_
