#include "backends/cpu/compiler/passes/fusion/loop_step.h"

#include <algorithm>
#include <array>

#include "core/context/evaluator.h"

namespace ug::fusion {
namespace {

using Builder = cpu::FusedLoopBuilder;

// Up to this much work, one primitive needs neither tiles nor threads.
constexpr int64_t kMostDirectCycles = 8000;

// Whether the task is a small map of operands that are consecutive or scalars, or the reduction of
// a whole array. Alone in its group, such a task needs no tile program.
bool IsDirect(const Task& task) {
  if (task.kind == Task::Kind::kReduce) return task.reads[0].indexing == Indexing(task.size);
  return task.primitive.Cycles(task.size) <= kMostDirectCycles &&
         std::ranges::all_of(task.reads, [](const Read& read) {
           return read.indexing.IsConsecutive() || read.indexing.IsOneElement();
         });
}

auto DirectMap(const Graph& graph, const Task& task) {
  std::array<int64_t, 3> offsets = {};
  unsigned scalars = 0;
  for (int i = 0; i < task.reads.size(); ++i) {
    const Read& read = task.reads[i];
    offsets[i] = read.indexing.offset() * SizeOf(graph.spec(read.value).dtype);
    if (!read.indexing.IsConsecutive()) scalars |= 1 << i;
  }
  return [offsets, scalars, primitive = task.primitive, size = task.size](
             Evaluator& /*evaluator*/, Step::Sources in, Step::Targets out) {
    const auto operand = [&](int i) {
      return i < primitive.arity ? static_cast<const std::byte*>(in[i]) + offsets[i] : nullptr;
    };
    const bool ok = primitive.loop(size, out[0], operand(0), operand(1), operand(2), scalars);
    return ok ? OkStatus() : primitive.Failure();
  };
}

auto DirectReduction(DType dtype, const Task& task) {
  cpu::AxisSplit split = {1, task.size, 1};
  if (task.over == Over::kTrailing) split = {task.size / task.cols, task.cols, 1};
  if (task.over == Over::kLeading) split = {1, task.size / task.cols, task.cols};
  return
      [=, reduction = task.reduction](Evaluator& evaluator, Step::Sources in, Step::Targets out) {
        cpu::ReduceAxis(evaluator.pool(), reduction, dtype, split, in[0], out[0]);
        return OkStatus();
      };
}

class Assembler {
 public:
  Assembler(const Tasks& tasks, const Schedule& schedule, const std::vector<int>& last_readers,
            int g)
      : tasks_(tasks),
        graph_(tasks.graph),
        schedule_(schedule),
        last_readers_(last_readers),
        g_(g),
        group_(schedule.groups[g]),
        dims_(group_.domain.dims()),
        builder_(dims_, group_.domain.leading_axes()) {}

  LoopStep Assemble() {
    for (const int n : group_.nodes) members_.push_back(Describe(n));
    const Task& first = *members_[0].task;
    return members_.size() == 1 && IsDirect(first) ? Single(first) : Fused();
  }

 private:
  struct Input {
    Read read;
    Builder::Value value = Builder::kNone;
    Builder::Value last_reader = Builder::kNone;
    int position = -1;  // Among the step's inputs; none for an embedded constant.
    bool overwritten = false;
  };

  struct Source {
    int member = -1;
    int input = -1;
  };

  struct Member {
    const Node* node;
    const Task* task;
    absl::InlinedVector<Source, 3> operands;
    int depth = 0;
    bool read_inside = false;
    bool read_outside = false;
    Builder::Value value = Builder::kNone;
  };

  Member Describe(int n) {
    Member member = {&graph_.nodes[n], &tasks_.of_node[n]};
    const int id = member.node->outputs[0];
    member.read_outside =
        schedule_.group_of[n] == g_ && (tasks_.is_result[id] || last_readers_[id] != kNoGroup);
    for (const Read& read : member.task->reads) {
      if (const int from = graph_.producers[read.value]; group_.Has(from)) {
        const auto index = std::ranges::lower_bound(group_.nodes, from) - group_.nodes.begin();
        member.operands.push_back({.member = static_cast<int>(index)});
        members_[index].read_inside = true;
        member.depth = std::max(member.depth, members_[index].depth + 1);
      } else {
        const int64_t repeats = group_.domain.size() / member.task->size;
        member.operands.push_back(
            {.input = InputFor({read.value, read.indexing.Repeated(repeats)})});
      }
    }
    return member;
  }

  int InputFor(Read read) {
    const auto index = std::ranges::find(inputs_, read, &Input::read) - inputs_.begin();
    if (index == inputs_.size()) inputs_.push_back({std::move(read)});
    return static_cast<int>(index);
  }

  // Whether the plan could give output `id` the buffer of what `read` reads.
  bool CanReplace(const Read& read, int id) const {
    const Tensor &old = *graph_.values[read.value], &fresh = *graph_.values[id];
    if (old.size() != group_.domain.size() || fresh.size() != old.size() ||
        fresh.bytes() != old.bytes() || !read.indexing.IsConsecutive() ||
        tasks_.is_result[read.value] || graph_.constant(read.value) != nullptr ||
        last_readers_[read.value] != g_) {
      return false;
    }
    // A parameter's buffer never becomes part of the arena.
    return (tasks_.is_result[id] || !graph_.producer(read.value).op.Is(OpKind::kParameter)) &&
           std::ranges::count(inputs_, read.value, [](const Input& i) { return i.read.value; }) ==
               1;
  }

  LoopStep Single(const Task& task) {
    const Node& node = *members_[0].node;
    const TensorSpec& spec = graph_.spec(node.outputs[0]);
    LoopStep single = {.outputs = node.outputs};
    single.step = task.kind == Task::Kind::kMap
                      ? NewStep(node.op.type(), {spec}, DirectMap(graph_, task))
                      : NewStep(node.op.type(), {spec}, DirectReduction(spec.dtype, task));
    for (const Read& read : task.reads) {
      if (CanReplace(read, node.outputs[0])) {
        single.step->may_overwrite = {static_cast<int>(single.inputs.size())};
      }
      single.inputs.push_back(read.value);
    }
    return single;
  }

  LoopStep Fused() {
    LoopStep fused;
    for (Input& input : inputs_) Declare(input, fused.inputs);
    for (Member& member : members_) {
      if (!member.read_inside) Compute(member);
    }
    std::vector<int> may_overwrite;
    std::vector<TensorSpec> specs;
    std::string name;
    for (const Member* member : order_) {
      absl::StrAppend(&name, name.empty() ? "Fused(" : ", ", member->node->op.type());
      if (!member->read_outside) continue;
      fused.outputs.push_back(member->node->outputs[0]);
      specs.push_back(graph_.spec(fused.outputs.back()));
      may_overwrite.push_back(Write(*member));
    }
    auto run = [loop = builder_.Build(Builder::Runs::kOften)](Evaluator& evaluator,
                                                              Step::Sources in, Step::Targets out) {
      return loop.Run(evaluator.pool(), in, out);
    };
    fused.step = NewStep(name + ")", std::move(specs), std::move(run));
    fused.step->may_overwrite = std::move(may_overwrite);
    return fused;
  }

  void Declare(Input& input, ValueIds& ids) {
    const Indexing& indexing = input.read.indexing;
    const DType dtype = graph_.spec(input.read.value).dtype;
    if (const Tensor* known = graph_.constant(input.read.value); known && indexing.IsOneElement()) {
      input.value = builder_.Constant(dtype, known->data() + indexing.offset() * SizeOf(dtype));
      return;
    }
    input.value = builder_.Input(dtype, *indexing.StridesOver(dims_), indexing.offset());
    input.position = static_cast<int>(ids.size());
    ids.push_back(input.read.value);
  }

  // Depth first and the deeper operand first, so most values go straight into the next step.
  void Compute(Member& member) {
    if (member.value != Builder::kNone) return;
    absl::InlinedVector<Member*, 3> producers;
    for (const Source operand : member.operands) {
      if (operand.member >= 0) producers.push_back(&members_[operand.member]);
    }
    for (int depth = member.depth - 1; depth >= 0; --depth) {
      for (Member* producer : producers) {
        if (producer->depth == depth) Compute(*producer);
      }
    }
    Builder::Value values[] = {Builder::kNone, Builder::kNone, Builder::kNone};
    for (int i = 0; i < member.operands.size(); ++i) {
      const Source operand = member.operands[i];
      values[i] =
          operand.member >= 0 ? members_[operand.member].value : inputs_[operand.input].value;
    }
    const Task& task = *member.task;
    // A reduction that only leaves the loop stands for its operand until it is written.
    member.value = task.kind == Task::Kind::kMap
                       ? builder_.Apply(task.primitive, values[0], values[1], values[2])
                   : member.read_inside ? builder_.ReduceRows(task.reduction, values[0])
                                        : values[0];
    for (const Source operand : member.operands) {
      if (operand.input < 0) continue;
      inputs_[operand.input].last_reader =
          std::max(inputs_[operand.input].last_reader, member.value);
    }
    order_.push_back(&member);
  }

  // Declares an output, and returns the input that it may overwrite, or -1.
  int Write(const Member& member) {
    const Task& task = *member.task;
    if (task.kind == Task::Kind::kReduce && !member.read_inside) {
      builder_.ReducedOutput(task.reduction, member.value, task.over);
    } else if (task.kind == Task::Kind::kReduce || task.size != group_.domain.size()) {
      builder_.RowOutput(member.value);
    } else if (Input* donor = DonorFor(member)) {
      donor->overwritten = true;
      builder_.Output(member.value, donor->value);
      return donor->position;
    } else {
      builder_.Output(member.value);
    }
    return -1;
  }

  // The input that the loop has most recently finished with. A result can only have a tensor's
  // buffer, so for one a parameter comes first.
  Input* DonorFor(const Member& member) {
    const auto merit = [&](const Input& input) {
      return std::pair(graph_.producer(input.read.value).op.Is(OpKind::kParameter),
                       input.last_reader);
    };
    Input* best = nullptr;
    for (Input& input : inputs_) {
      if (!input.overwritten && input.last_reader <= member.value &&
          CanReplace(input.read, member.node->outputs[0]) &&
          (best == nullptr || merit(input) > merit(*best))) {
        best = &input;
      }
    }
    return best;
  }

  const Tasks& tasks_;
  const Graph& graph_;
  const Schedule& schedule_;
  const std::vector<int>& last_readers_;
  const int g_;
  const Group& group_;
  const Dims dims_;
  Builder builder_;
  std::vector<Input> inputs_;
  std::vector<Member> members_;
  std::vector<const Member*> order_;
};

}  // namespace

LoopStep MakeLoopStep(const Tasks& tasks, const Schedule& schedule,
                      const std::vector<int>& last_readers, int g) {
  return Assembler(tasks, schedule, last_readers, g).Assemble();
}

}  // namespace ug::fusion
