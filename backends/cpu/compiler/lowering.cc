// Turns an optimised graph into a plan: picks an instruction for each node and a place for each
// value.

#include <algorithm>

#include "backends/cpu/compiler/arena.h"
#include "backends/cpu/compiler/plan.h"
#include "backends/cpu/routines/row_list.h"
#include "core/graph/replay.h"
#include "core/passes/node_facts.h"
#include "core/passes/rewrite.h"
#include "core/tensor/workspace_claims.h"

namespace ug {

using Kind = Instruction::Kind;

class Lowering {
 public:
  Lowering(Plan& plan, bool body)
      : plan_(plan), graph_(*plan.graph_), body_(body), values_(graph_.values.size()) {}

  void Run() {
    for (int id = 0; id < values_.size(); ++id) values_[id].root = id;
    const std::vector<bool> needed = NeededNodes(graph_, {}, graph_.results, true);
    for (int n = 0; n < graph_.nodes.size(); ++n) {
      if (needed[n]) Select(graph_.nodes[n]);
    }
    for (const int id : graph_.results) {
      if (id != kNoValue) NeedTensor(id);
    }
    BoxWhatIsUpdated();
    // A view that nobody needs as a tensor is no instruction.
    std::erase_if(plan_.instructions_, [&](const Instruction& instruction) {
      return instruction.kind == Kind::kView && !values_[instruction.node->outputs[0]].boxed;
    });
    FindLastUses();
    PlaceSources();
    for (int i = 0; i < plan_.instructions_.size(); ++i) PlaceOperands(i);
    PlaceResults();
    if (body_) RecycleVariables();
    plan_.arena_bytes_ = arena_.size();
    ClaimWorkspace(plan_.arena_bytes_);
  }

 private:
  static constexpr size_t kSmallBytes = 1024;
  // A larger tensor is not worth the memory that it holds while it waits.
  static constexpr size_t kMostSpareBytes = 256 << 10;
  static constexpr int kNever = -1;
  static constexpr int kResult = INT32_MAX;

  struct Value {
    int root = 0;  // The value whose elements it is a view of, or itself.
    int64_t offset = 0;
    bool boxed = false;     // It is a tensor in a slot.
    bool popped = false;    // It is a row of a list, and its slot holds the list's whole buffer.
    int last_use = kNever;  // Of its slot, or of its room in the arena.
    Place place;
  };

  static bool WorksOnElements(const Instruction& instruction) {
    return instruction.kind <= Kind::kCopy;
  }

  size_t Bytes(int id) const { return graph_.values[id]->bytes(); }

  void NeedTensor(int id) { values_[id].boxed = values_[values_[id].root].boxed = true; }

  void Select(const Node& node) {
    if (node.op.def().source()) return NeedTensor(node.outputs[0]);
    Instruction& instruction = plan_.instructions_.emplace_back(Instruction{Kind::kEager, &node});
    const Kernel* kernel =
        IsStatic(graph_, node) ? KernelTable::Get().Find(node.op.def()) : nullptr;
    if ((instruction.step = StepOf(node.op)) != nullptr) {
      instruction.kind = Kind::kStep;
    } else if (IsControlFlow(node.op)) {
      instruction.kind = node.op.Is(OpKind::kLoop) ? Kind::kWhile : Kind::kIf;
      instruction.first = Plan::Lower(Ref<const Graph>(SubgraphAt(node.op, 0)));
      const bool loop = instruction.kind == Kind::kWhile;
      instruction.second = Plan::Lower(Ref<const Graph>(SubgraphAt(node.op, 1)), loop);
      if (loop) instruction.trips = TripCount::Of(node.op);
    } else if (SelectStackOp(instruction)) {
      NeedTensor(node.inputs[0]);
      return NeedTensor(node.outputs[0]);
    } else if (kernel != nullptr && kernel->compute != nullptr) {
      instruction.kind = Kind::kKernel;
      instruction.kernel = kernel;
      instruction.revalidate = !HasConstantIndices(graph_, node);
      instruction.first_header = plan_.num_headers_;
      plan_.num_headers_ += static_cast<int>(node.inputs.size() + node.outputs.size());
    } else if (std::optional<Layout> layout = StaticLayout(graph_, node)) {
      instruction.layout = *std::move(layout);
      SelectView(instruction);
    }
    if (WorksOnElements(instruction) || instruction.kind == Kind::kView) return;
    for (const int id : node.inputs) NeedTensor(id);
    for (const int id : node.outputs) NeedTensor(id);
  }

  // The gradient of a loop pushes and pops on every trip, on lists that nothing else holds.
  bool SelectStackOp(Instruction& instruction) const {
    const Node& node = *instruction.node;
    const bool push = node.op.Is("TensorListPushBack");
    if (!body_ || !(push || node.op.Is("TensorListPopBack"))) return false;
    const TensorSpec& list = graph_.spec(node.inputs[0]);
    const TensorSpec& item = graph_.spec(push ? node.inputs[1] : node.outputs[1]);
    if (!graph_.producer(node.inputs[0]).op.Is(OpKind::kParameter) || !list.element ||
        list.element->value != item || !cpu::RowList::Holds(item) ||
        (!push && graph_.constant(node.inputs[1]) == nullptr)) {
      return false;
    }
    instruction.kind = push ? Kind::kPush : Kind::kPop;
    return true;
  }

  void SelectView(Instruction& instruction) {
    const Node& node = *instruction.node;
    const TensorSpec& spec = graph_.spec(node.outputs[0]);
    if (!IsContiguous(instruction.layout, spec.shape)) {
      instruction.kind = Kind::kCopy;
      return;
    }
    instruction.kind = Kind::kView;
    const Value& source = values_[node.inputs[0]];
    Value& view = values_[node.outputs[0]];
    view.root = source.root;
    view.offset = source.offset + instruction.layout.offset * SizeOf(spec.dtype);
  }

  // A tensor that is made by updating a value starts as that value, which saves copying it there.
  void BoxWhatIsUpdated() {
    for (auto at = plan_.instructions_.rbegin(); at != plan_.instructions_.rend(); ++at) {
      // A small array is copied sooner than a tensor is handed from step to step.
      const bool updates =
          (at->kernel != nullptr && at->node->op.def().updates()) ||
          (at->step != nullptr && at->step->updates && Bytes(at->node->outputs[0]) > kSmallBytes);
      if (updates && values_[at->node->outputs[0]].boxed) {
        NeedTensor(values_[at->node->inputs[0]].root);
      }
    }
  }

  // The value whose storage an instruction reads for input i.
  int StorageRead(const Instruction& instruction, int i) const {
    const int id = instruction.node->inputs[i];
    return instruction.kind <= Kind::kView && graph_.spec(id).is_static() ? values_[id].root : id;
  }

  void FindLastUses() {
    for (int i = 0; i < plan_.instructions_.size(); ++i) {
      const Instruction& instruction = plan_.instructions_[i];
      for (int j = 0; j < instruction.node->inputs.size(); ++j)
        values_[StorageRead(instruction, j)].last_use = i;
      for (const int id : instruction.node->outputs) values_[id].last_use = i;
    }
    for (const int id : graph_.results) {
      if (id != kNoValue) values_[id].last_use = kResult;
    }
  }

  void PlaceSources() {
    for (const int id : graph_.parameters) {
      if (values_[id].last_use != kNever) values_[id].place.slot = plan_.num_slots_++;
      plan_.parameters_.push_back(values_[id].place.slot);
    }
    for (int id = 0; id < values_.size(); ++id) {
      if (values_[id].last_use == kNever || graph_.constant(id) == nullptr) continue;
      values_[id].place.slot = plan_.num_slots_++;
      values_[id].last_use = kResult;
      plan_.constants_.emplace_back(values_[id].place.slot,
                                    const_cast<Tensor*>(graph_.constant(id)));
    }
  }

  // The storage that output `o` of instruction `i` may take over; otherwise kNoValue.
  int Overwritable(int i, int o) const {
    const Instruction& instruction = plan_.instructions_[i];
    const Node& node = *instruction.node;
    int input = -1;
    if (instruction.step != nullptr && !instruction.step->may_overwrite.empty()) {
      input = instruction.step->may_overwrite[o];
    } else if (instruction.kernel != nullptr && node.op.def().updates() && o == 0) {
      input = 0;
    }
    if (input < 0) return kNoValue;
    const int root = values_[node.inputs[input]].root;
    if (values_[root].last_use != i || values_[root].popped ||
        Bytes(root) != Bytes(node.outputs[o]))
      return kNoValue;
    for (int j = 0; j < node.inputs.size(); ++j) {
      if (j != input && values_[node.inputs[j]].root == root) return kNoValue;
    }
    return root;
  }

  void PlaceOperands(int i) {
    Instruction& instruction = plan_.instructions_[i];
    const Node& node = *instruction.node;
    std::vector<int> touched;
    for (int j = 0; j < node.inputs.size(); ++j) {
      const int storage = StorageRead(instruction, j);
      Place place = values_[storage].place;
      if (storage != node.inputs[j]) place.offset += values_[node.inputs[j]].offset;
      instruction.inputs.push_back(place);
      touched.push_back(storage);
    }
    std::vector<int> taken;
    for (int o = 0; o < node.outputs.size(); ++o) {
      const int id = node.outputs[o];
      Value& value = values_[id];
      int donor = Overwritable(i, o);
      if (donor != kNoValue &&
          (values_[donor].boxed != value.boxed || std::ranges::count(taken, donor) > 0)) {
        donor = kNoValue;
      }
      if (donor != kNoValue) taken.push_back(donor);
      if (instruction.kind == Kind::kPop && o == 1) {
        instruction.item_is_tensor = std::exchange(value.boxed, true);
        value.popped = true;
      }
      if (value.boxed) {
        value.place.slot = plan_.num_slots_++;
        if (WorksOnElements(instruction)) {
          instruction.allocations.push_back(
              {o, donor != kNoValue ? values_[donor].place.slot : kNoSlot});
        }
      } else if (donor != kNoValue) {
        value.place = values_[donor].place;
        values_[donor].last_use = kNever;
      } else {
        value.place = {kArenaSlot, static_cast<int64_t>(arena_.Take(Bytes(id)))};
      }
      instruction.outputs.push_back(value.place);
      touched.push_back(id);
    }
    for (const int id : touched) {
      Value& value = values_[id];
      if (value.last_use != i) continue;
      value.last_use = kNever;
      if (value.boxed) {
        instruction.releases.push_back({value.place.slot});
      } else {
        arena_.Return(value.place.offset, Bytes(id));
      }
    }
    plan_.most_operands_ = std::max(plan_.most_operands_, node.inputs.size() + node.outputs.size());
  }

  void PlaceResults() {
    std::vector<bool> needed_later(plan_.num_slots_);
    for (const auto& constant : plan_.constants_) needed_later[constant.first] = true;
    plan_.results_.resize(graph_.results.size(), {kNoSlot, false});
    for (int r = static_cast<int>(graph_.results.size()) - 1; r >= 0; --r) {
      if (graph_.results[r] == kNoValue) continue;
      const int slot = values_[graph_.results[r]].place.slot;
      plan_.results_[r] = {slot, !needed_later[slot]};
      needed_later[slot] = true;
    }
  }

  // The tensor that a variable arrives in serves for its result on the next trip.
  void RecycleVariables() {
    std::vector<int> spare_from(plan_.num_slots_, kNoSlot), spare_for(plan_.num_slots_, kNoSlot);
    for (int i = 0; i < graph_.parameters.size(); ++i) {
      const int before = plan_.parameters_[i], after = plan_.results_[i].slot;
      const TensorSpec& spec = graph_.spec(graph_.parameters[i]);
      if (before == kNoSlot || before == after || !spec.is_static() ||
          spec != graph_.spec(graph_.results[i]) || Bytes(graph_.results[i]) > kMostSpareBytes) {
        continue;
      }
      plan_.spares_.push_back(spare_from[before] = spare_for[after] = plan_.num_slots_++);
    }
    for (Instruction& instruction : plan_.instructions_) {
      for (Instruction::Allocation& allocation : instruction.allocations) {
        allocation.spare = spare_for[instruction.outputs[allocation.output].slot];
      }
      if (instruction.kind > Kind::kPush) continue;
      for (Instruction::Release& release : instruction.releases) {
        release.spare = spare_from[release.slot];
      }
    }
  }

  Plan& plan_;
  const Graph& graph_;
  const bool body_;
  std::vector<Value> values_;
  ArenaPlanner arena_;
};

Ref<const Plan> Plan::Lower(Ref<const Graph> graph, bool body) {
  Ref<Plan> plan = New<Plan>();
  plan->graph_ = std::move(graph);
  Lowering(*plan, body).Run();
  return plan;
}

}  // namespace ug
