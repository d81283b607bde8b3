// The forward half of the tape: what is tracked and what is kept. The sweep is in sweep.cc.

#include "core/transforms/reverse/tape.h"

#include <algorithm>
#include <atomic>

#include "core/context/algebra.h"
#include "core/context/narrow.h"
#include "core/graph/graph.h"

namespace ug {
namespace {

constexpr DTypeSet kDifferentiable = kInexact | kIndices | DType::kVariant;

// Whether the op is or holds one with a rule for steepness, or a composite that could expand to
// one.
bool MayHoldSteepOp(const Op& op) {
  const OpDef& def = op.def();
  for (int i = 0; i < def.attrs.size(); ++i) {
    const Graph* graph = SubgraphAt(op, i);
    if (graph != nullptr && std::ranges::any_of(graph->nodes, MayHoldSteepOp, &Node::op))
      return true;
  }
  return def.steep != nullptr || (def.expand && !def.gradient && !def.not_differentiable);
}

bool RunsUserRule(const Op& op) {
  if (!op.def().runs_graph()) return op.def().gradient && op.CallsOut();
  return std::ranges::any_of(Subgraphs(op), [](const Graph* graph) {
    return std::ranges::any_of(graph->nodes, RunsUserRule, &Node::op);
  });
}

// An outline would take as much room as a tiny tensor, a stand-in or a list's handle.
TensorRef Keep(Tensor* tensor, bool read) {
  if (read || tensor == nullptr || tensor->size() <= 1 || tensor->trace() != nullptr) {
    return TensorRef(tensor);
  }
  return tensor->Outline();
}

}  // namespace

Tape::Tape(Context& parent, TapeOptions options)
    : Tracker(parent), options_(options), first_identity_(ReserveIdentities(kIdentitiesPerTape)) {}

int32_t Tape::ForeignSlot(uint64_t identity) const {
  const auto found = foreign_slots_.find(identity);
  return found == foreign_slots_.end() ? RecordedTensor::kUntracked : found->second;
}

int32_t Tape::Track(const Tensor& tensor, bool fresh) {
  const int32_t slot = num_slots_++;
  uint64_t identity = tensor.identity().load(std::memory_order_relaxed);
  if (identity == 0) {
    const uint64_t mine = slot < kIdentitiesPerTape ? first_identity_ + slot : ReserveIdentities(1);
    // No other thread can have seen a fresh tensor yet.
    if (fresh) tensor.identity().store(mine, std::memory_order_relaxed);
    if (fresh || tensor.identity().compare_exchange_strong(identity, mine)) {
      if (slot < kIdentitiesPerTape) return slot;
      identity = mine;
    }
  }
  foreign_slots_[identity] = slot;
  return slot;
}

Status Tape::Watch(Tensor& tensor) {
  if (closed_) return absl::FailedPreconditionError("Watch: the tape is used up or deleted");
  if (sweeping_) return absl::FailedPreconditionError("Watch: the tape is computing a gradient");
  if (const Trace* owner = tensor.trace(); owner != nullptr && !owner->Encloses(trace())) {
    return EscapedTensor("Watch", tensor);
  }
  if (!Tracks(tensor) && kDifferentiable.contains(tensor.dtype())) Track(tensor, false);
  return OkStatus();
}

bool Tape::Records(const Op& op, Inputs inputs) const {
  return !closed_ && !sweeping_ && TracksAnInput(*this, op, inputs);
}

bool Tape::HasUserRule() const { return std::ranges::any_of(entries_, RunsUserRule, &Entry::op); }

Status Tape::Execute(const Op& op, Inputs inputs, Outputs& outputs) {
  if (!Records(op, inputs)) return parent().Execute(op, inputs, outputs);
  if (HasAny(inputs, kNarrowFloats)) [[unlikely]]
    return ExecuteNarrow(op, inputs, outputs);
  return ExecuteRecorded(op, inputs, outputs);
}

bool Tape::Widens(const Op& op, Inputs inputs) {
  const OpDef& def = op.def();
  if (!HasAny(inputs, kNarrowFloats) || def.updates() || def.kind == OpKind::kIdentity)
    return false;
  if (def.moves()) return def.routing == Routing::kMoves;
  return (def.elementwise() && !def.custom) || DoesArithmeticOn(kNarrowFloats, op, inputs);
}

Status Tape::ExecuteNarrow(const Op& op, Inputs inputs, Outputs& outputs) {
  if (!Widens(op, inputs)) return ExecuteRecorded(op, inputs, outputs);
  const auto execute = [&](const Op& step, Inputs in, Outputs& out) -> Status {
    if (!Records(step, in) || !kNarrowFloats.contains(in[0]->dtype()))
      return Execute(step, in, out);
    const int32_t slot = SlotOf(*in[0]);
    if (const auto found = wide_copies_.find(slot); found != wide_copies_.end()) {
      out.push_back(found->second);
      return OkStatus();
    }
    UG_RETURN_IF_ERROR(ExecuteRecorded(step, in, out));
    wide_copies_[slot] = out[0];
    return OkStatus();
  };
  return ExecuteWidened(kNarrowFloats, op, inputs, outputs, execute);
}

Status Tape::ExecuteRecorded(const Op& op, Inputs inputs, Outputs& outputs) {
  const OpDef& def = op.def();
  if (def.expand &&
      (!def.gradient || (def.records_expansion && def.records_expansion(*this, op)))) {
    return Expand(*this, op, inputs, outputs);
  }
  for (int i = 0; i < inputs.size(); ++i) {
    if (inputs[i]->donated() && (IsRead(def.reads.inputs, i) || inputs[i]->size() <= 1)) {
      inputs[i]->set_donated(false);
    }
  }
  if (def.record) return ExecuteStandIn(op, inputs, outputs);
  UG_RETURN_IF_ERROR(parent().Execute(op, inputs, outputs));
  RecordInputs(op, inputs);
  for (const TensorRef& output : outputs) RecordOutput(output.get(), true);
  return OkStatus();
}

Status Tape::ExecuteStandIn(const Op& op, Inputs inputs, Outputs& outputs) {
  const int count = static_cast<int>(inputs.size());
  std::vector<bool> tracked(count);
  std::vector<bool> exposed(count);
  for (int i = 0; i < count; ++i) {
    tracked[i] = Tracks(*inputs[i]) && op.def().InputFor(i, count).differentiable;
    exposed[i] = tracked[i] && Exposed(*inputs[i]);
  }
  Recording recording{parent(), op, inputs, tracked, exposed};
  UG_RETURN_IF_ERROR(op.def().record(recording));
  RecordInputs(op, inputs);
  entries_.back().memo = std::move(recording.memo);
  entries_.back().steep = recording.steep;
  may_be_steep_ = may_be_steep_ || recording.steep;
  for (int i = 0; i < recording.outputs.size(); ++i) {
    RecordOutput(recording.outputs[i].get(), i < recording.active.size() && recording.active[i]);
  }
  outputs = std::move(recording.outputs);
  outputs.resize(recording.active.size());
  return OkStatus();
}

void Tape::Record(const Op& op, Inputs inputs, Inputs outputs) {
  RecordInputs(op, inputs);
  for (Tensor* output : outputs) RecordOutput(output, true);
}

void Tape::RecordInputs(const Op& op, Inputs inputs) {
  const OpDef& def = op.def();
  const int count = static_cast<int>(inputs.size());
  const auto first = static_cast<uint32_t>(tensors_.size());
  for (int i = 0; i < count; ++i) {
    tensors_.push_back(
        {Keep(inputs[i], IsRead(def.reads.inputs, i)),
         def.InputFor(i, count).differentiable ? SlotOf(*inputs[i]) : RecordedTensor::kUntracked});
  }
  // What a rule will trace only when it runs may turn out to be steep.
  const bool opaque = def.routing == Routing::kDelegates && !def.record && MayHoldSteepOp(op);
  entries_.push_back({op, nullptr, first, count, 0, opaque});
  may_be_steep_ = may_be_steep_ || opaque || def.steep != nullptr;
}

// Nothing flows between floats and integers, except through a list.
bool Tape::Differentiates(const Entry& entry, DType output) const {
  if (!kDifferentiable.contains(output)) return false;
  const RecordedTensor* inputs = tensors_.data() + entry.first;
  if (inputs->slot >= 0 && inputs->tensor->dtype() == output) return true;
  return std::any_of(inputs, inputs + entry.num_inputs, [&](const RecordedTensor& input) {
    const DType dtype = input.tensor->dtype();
    return input.slot >= 0 && (IsInexact(dtype) == IsInexact(output) || dtype == DType::kVariant ||
                               output == DType::kVariant);
  });
}

void Tape::RecordOutput(Tensor* output, bool active) {
  Entry& entry = entries_.back();
  active = active && output != nullptr && Differentiates(entry, output->dtype());
  tensors_.push_back({Keep(output, IsRead(entry.op.def().reads.outputs, entry.num_outputs)),
                      active ? Track(*output, true) : RecordedTensor::kUntracked});
  ++entry.num_outputs;
}

void Tape::Close() {
  closed_ = true;
  if (sweeping_) return;  // A callback closed it; the sweep finishes the job.
  entries_ = Vector<Entry>();
  tensors_ = Vector<RecordedTensor>();
  terrain_ = Vector<Terrain>();
  wide_copies_.clear();
  may_be_steep_ = false;
}

}  // namespace ug
