#include "backends/cpu/compiler/passes/fusion/recompute.h"

#include <algorithm>

#include "backends/cpu/routines/casts.h"
#include "core/tensor/hash_map.h"

namespace ug::fusion {
namespace {

// Smaller arrays stay in the first cache, where reading them is as cheap as arithmetic.
constexpr int64_t kLeastElements = 1024;
// How many ops may lie between the arrays that a loop has and a value that it recomputes.
constexpr int kMostSteps = 2;

class Borrower {
 public:
  Borrower(const Tasks& tasks, const std::vector<bool>& feeds_own_group, Group& group)
      : tasks_(tasks),
        feeds_own_group_(feeds_own_group),
        group_(group),
        all_(group.domain.size()) {}

  void Run() {
    std::vector<int> inputs;
    for (const int n : group_.nodes) {
      for (const Read& read : tasks_.of_node[n].reads) {
        if (group_.Has(tasks_.graph.producers[read.value])) continue;
        const auto [entry, fresh] = read_whole_.try_emplace(read.value, true);
        entry->second = entry->second && IsWhole(read);
        if (fresh) inputs.push_back(read.value);
      }
    }
    std::vector<int> borrowed;
    for (const int id : inputs) {
      const size_t before = borrowed.size();
      if (!read_whole_[id] || !Borrow(id, kMostSteps, borrowed)) borrowed.resize(before);
    }
    group_.nodes.insert(group_.nodes.end(), borrowed.begin(), borrowed.end());
    std::ranges::sort(group_.nodes);
    group_.nodes.erase(std::unique(group_.nodes.begin(), group_.nodes.end()), group_.nodes.end());
  }

 private:
  bool IsWhole(const Read& read) const {
    return read.indexing == all_ && tasks_.graph.values[read.value]->size() == group_.domain.size();
  }

  // Whether value `id` can be had in so many `steps`. Lists the tasks that it takes.
  bool Borrow(int id, int steps, std::vector<int>& borrowed) const {
    const int n = tasks_.graph.producers[id];
    const Task& task = tasks_.of_node[n];
    // What its own loop has no use for would be left there as dead code.
    if (steps == 0 || task.kind != Task::Kind::kMap || !feeds_own_group_[id]) return false;
    const DType dtype = task.primitive.operand;
    if (task.primitive.cost > cpu::FindCast(dtype, dtype).cost) return false;
    borrowed.push_back(n);
    return std::ranges::all_of(task.reads, [&](const Read& read) {
      if (tasks_.graph.values[read.value]->size() == 1) return true;
      if (!IsWhole(read)) return false;
      const auto found = read_whole_.find(read.value);
      return found != read_whole_.end() ? found->second : Borrow(read.value, steps - 1, borrowed);
    });
  }

  const Tasks& tasks_;
  const std::vector<bool>& feeds_own_group_;
  Group& group_;
  const Indexing all_;
  HashMap<int, bool> read_whole_;  // For each input: whether every read of it is.
};

}  // namespace

void RecomputeCheapValues(const Tasks& tasks, Schedule& schedule) {
  std::vector<bool> feeds_own_group(tasks.graph.values.size());
  for (Group& group : schedule.groups) {
    if (group.domain.size() < kLeastElements) continue;
    for (const int n : group.nodes) {
      for (const Read& read : tasks.of_node[n].reads) {
        if (group.Has(tasks.graph.producers[read.value])) feeds_own_group[read.value] = true;
      }
    }
    Borrower(tasks, feeds_own_group, group).Run();
  }
}

}  // namespace ug::fusion
