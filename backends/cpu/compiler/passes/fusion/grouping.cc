// Groups grow from the results backwards, so a value is computed where it is needed and not where
// its operands first exist. A group is open while only closed groups read from it. No path then
// leads from one open group to another, and any two can merge without making a cycle.

#include "backends/cpu/compiler/passes/fusion/grouping.h"

#include <algorithm>
#include <utility>

namespace ug::fusion {

Dims Domain::dims() const {
  Dims dims;
  int64_t above = size_;
  for (auto cut = cuts_.rbegin(); cut != cuts_.rend(); above = *cut++) dims.push_back(above / *cut);
  dims.push_back(above);
  return dims;
}

int Domain::leading_axes() const {
  if (cols_ == 0) return cpu::FusedLoopBuilder::kAnySplit;
  return static_cast<int>(cuts_.end() - std::ranges::find(cuts_, cols_));
}

bool Domain::RequireCut(int64_t cut) {
  const auto at = std::ranges::lower_bound(cuts_, cut);
  if (cut == size_ || (at != cuts_.end() && *at == cut)) return true;
  if ((at != cuts_.end() && *at % cut != 0) || (at != cuts_.begin() && cut % at[-1] != 0)) {
    return false;
  }
  cuts_.insert(at, cut);
  return true;
}

bool Domain::RequireRows(int64_t cols) {
  if (cols == 0 || cols == cols_) return true;
  return std::exchange(cols_, cols) == 0 && RequireCut(cols);
}

bool Domain::RequireAxesOf(const Indexing& indexing) {
  int64_t cut = 1;
  return std::ranges::all_of(indexing.axes(),
                             [&](const auto& axis) { return RequireCut(cut *= axis.size); });
}

bool Domain::Require(const Domain& other) {
  return size_ == other.size_ && RequireRows(other.cols_) &&
         std::ranges::all_of(other.cuts_, [&](int64_t cut) { return RequireCut(cut); });
}

namespace {

constexpr size_t kMostTasks = 128;
// A loop that feeds a row's value back into the row works on whole rows, which must stay in cache.
constexpr int64_t kLongestRow = 16384;

class Grouper {
 public:
  explicit Grouper(const Tasks& tasks)
      : tasks_(tasks),
        graph_(tasks.graph),
        group_of_(graph_.nodes.size(), kNoGroup),
        waiting_(graph_.nodes.size()) {}

  Schedule Run() {
    const int count = static_cast<int>(graph_.nodes.size());
    for (int n = 0; n < count; ++n) {
      if (!task(n).fusable()) continue;
      waiting_[n] = static_cast<int>(tasks_.readers[output(n)].size());
      if (waiting_[n] == 0) ready_.push_back(n);
    }
    // Closing a group ends its growth, so that waits until no task can be placed without it.
    for (int last = count - 1; last >= 0; --last) {
      while (!ready_.empty()) {
        const int n = ready_.back();
        ready_.pop_back();
        PlaceFusable(n, /*may_close=*/false);
      }
      if (task(last).kind == Task::Kind::kNone || group_of_[last] != kNoGroup) continue;
      task(last).fusable() ? PlaceFusable(last, /*may_close=*/true) : PlaceOpaque(last);
    }
    for (const int id : graph_.parameters) MergeReadersOf(id);
    for (int g = 0; g < groups_.size(); ++g) Close(g);
    return Order();
  }

 private:
  struct Growing : Group {
    bool open = true;
    // For the task that is being placed: how many elements of the domain read each of its own, or 0
    // if they read it in a way that a loop cannot serve.
    int placing = -1;
    int64_t repeats = 0;
  };

  const Task& task(int n) const { return tasks_.of_node[n]; }
  int output(int n) const { return graph_.nodes[n].outputs[0]; }

  int64_t RepeatsBy(Reader reader, int n) const {
    const Task &producer = task(n), &consumer = task(reader.node);
    const int64_t size = graph_.values[output(n)]->size();
    const int64_t own = consumer.reads[reader.read].indexing.RepeatsOf(size);
    const int64_t per_row = groups_[group_of_[reader.node]].domain.size() / consumer.size;
    const int64_t repeats = own * per_row;
    if (repeats > 1 && (repeats > kLongestRow || size == 1)) return 0;
    if (producer.kind == Task::Kind::kMap) return repeats;
    return producer.over == Over::kTrailing && repeats == producer.cols ? repeats : 0;
  }

  // Adds to `domain` what task `n` needs of it.
  bool Admit(int n, Domain& domain) const {
    const int64_t repeats = domain.size() / task(n).size;
    return domain.RequireRows(repeats > 1 ? repeats : task(n).cols) &&
           std::ranges::all_of(task(n).reads, [&](const Read& read) {
             return domain.RequireAxesOf(read.indexing.Repeated(repeats));
           });
  }

  // The open groups that read task `n`, those over the largest domain first.
  std::vector<int> OpenReadersOf(int n) {
    std::vector<int> readers;
    for (const Reader reader : tasks_.readers[output(n)]) {
      Growing& group = groups_[group_of_[reader.node]];
      if (!group.open) continue;
      const int64_t repeats = RepeatsBy(reader, n);
      if (std::exchange(group.placing, visits_) != visits_) {
        readers.push_back(group_of_[reader.node]);
        group.repeats = repeats;
      } else if (group.repeats != repeats) {
        group.repeats = 0;
      }
    }
    ++visits_;
    std::ranges::stable_sort(readers, std::greater(), [&](int g) { return groups_[g].repeats; });
    return readers;
  }

  // Joins task `n` and all the readers that it can to one group. The others have to be closed.
  void PlaceFusable(int n, bool may_close) {
    std::vector<int> joined, refused;
    Domain domain;
    size_t count = 1;
    for (const int g : OpenReadersOf(n)) {
      Domain both = groups_[g].domain;
      if (groups_[g].repeats > 0 && count + groups_[g].nodes.size() <= kMostTasks &&
          (joined.empty() ? Admit(n, both) : both.Require(domain))) {
        joined.push_back(g);
        domain = std::move(both);
        count += groups_[g].nodes.size();
      } else if (may_close) {
        refused.push_back(g);
      } else {
        return;
      }
    }
    for (const int g : refused) Close(g);
    if (joined.empty()) {
      domain = Domain(task(n).size);
      Admit(n, domain);  // Cannot fail: all that a task needs are axes of its own shape.
      joined.push_back(NewGroup());
    }
    for (int i = 1; i < joined.size(); ++i) Absorb(joined[0], joined[i]);
    groups_[joined[0]].domain = std::move(domain);
    Add(n, joined[0]);
  }

  void PlaceOpaque(int n) {
    for (const int id : graph_.nodes[n].outputs) MergeReadersOf(id);
    for (const int id : graph_.nodes[n].outputs) {
      for (const Reader reader : tasks_.readers[id]) Close(group_of_[reader.node]);
    }
    Add(n, NewGroup());
    Close(group_of_[n]);
  }

  // Loops that go through the same array do so together.
  void MergeReadersOf(int id) {
    int into = kNoGroup;
    for (const Reader reader : tasks_.readers[id]) {
      const int g = group_of_[reader.node];
      const Growing& group = groups_[g];
      if (!group.open || g == into || group.domain.size() > graph_.values[id]->size()) continue;
      Domain both = group.domain;
      if (into != kNoGroup && group.nodes.size() + groups_[into].nodes.size() <= kMostTasks &&
          both.Require(groups_[into].domain)) {
        groups_[into].domain = std::move(both);
        Absorb(into, g);
      } else {
        into = g;
      }
    }
  }

  int NewGroup() {
    groups_.emplace_back();
    return static_cast<int>(groups_.size()) - 1;
  }

  void Add(int n, int g) {
    groups_[g].nodes.push_back(n);
    group_of_[n] = g;
    for (const Read& read : task(n).reads) {
      const int producer = graph_.producers[read.value];
      if (task(producer).fusable() && --waiting_[producer] == 0) ready_.push_back(producer);
    }
  }

  void Absorb(int into, int g) {
    for (const int n : groups_[g].nodes) {
      groups_[into].nodes.push_back(n);
      group_of_[n] = into;
    }
    groups_[g].nodes.clear();
    groups_[g].open = false;
  }

  void Close(int g) {
    if (std::exchange(groups_[g].open, false)) closed_.push_back(g);
  }

  template <typename Visit>
  void ForEachProducer(int g, Visit visit) const {
    for (const int n : groups_[g].nodes) {
      for (const Read& read : task(n).reads) {
        if (const int from = group_of_[graph_.producers[read.value]]; from != kNoGroup) visit(from);
      }
    }
  }

  // A loop runs where its last task did, or as near as its producers and readers allow. That keeps
  // lifetimes close to those of the traced program.
  Schedule Order() {
    const auto is_opaque = [&](int g) { return !task(groups_[g].nodes[0]).fusable(); };
    std::vector<int> latest(groups_.size(), INT32_MAX), time(groups_.size());
    for (const int g : closed_) {
      if (is_opaque(g)) latest[g] = groups_[g].nodes[0];
      ForEachProducer(g, [&](int from) { latest[from] = std::min(latest[from], latest[g]); });
    }
    std::ranges::reverse(closed_);
    for (const int g : closed_) {
      std::ranges::sort(groups_[g].nodes);
      time[g] = groups_[g].nodes.back();
      ForEachProducer(g, [&](int from) { time[g] = std::max(time[g], time[from]); });
      time[g] = std::min(time[g], latest[g]);
    }
    std::ranges::stable_sort(closed_, {}, [&](int g) { return time[g]; });
    Schedule schedule = {{}, std::move(group_of_)};
    for (const int g : closed_) {
      for (const int n : groups_[g].nodes) {
        schedule.group_of[n] = static_cast<int>(schedule.groups.size());
      }
      schedule.groups.push_back(std::move(groups_[g]));
    }
    return schedule;
  }

  const Tasks& tasks_;
  const Graph& graph_;
  std::vector<Growing> groups_;
  std::vector<int> group_of_;
  std::vector<int> waiting_;  // For each fusable task, its reads by tasks that have no group yet.
  std::vector<int> ready_;
  std::vector<int> closed_;  // The last to run comes first.
  int visits_ = 0;
};

}  // namespace

Schedule GroupTasks(const Tasks& tasks) { return Grouper(tasks).Run(); }

std::vector<int> LastReaders(const Tasks& tasks, const Schedule& schedule) {
  std::vector<int> last(tasks.graph.values.size(), kNoGroup);
  for (int g = 0; g < schedule.groups.size(); ++g) {
    for (const int n : schedule.groups[g].nodes) {
      for (const Read& read : tasks.of_node[n].reads) {
        if (!schedule.groups[g].Has(tasks.graph.producers[read.value])) last[read.value] = g;
      }
    }
  }
  return last;
}

}  // namespace ug::fusion
