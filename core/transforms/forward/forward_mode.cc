#include "core/transforms/forward/forward_mode.h"

#include <algorithm>

#include "absl/cleanup/cleanup.h"
#include "core/context/narrow.h"
#include "core/ops/geometry/broadcasting.h"
#include "core/transforms/bodies.h"
#include "core/transforms/forward/rules.h"

namespace ug {
namespace {

// As a tape does: see core/transforms/reverse/reach.h.
class TangentBounds final : public Bounds {
 public:
  TangentBounds(Forward& f, bool eager) : f_(f), eager_(eager) {}

  const Op& op() const override { return f_.op(); }
  Interval input(int i) const override {
    return tracked(i) && !eager_ ? f_.tangents()[i].bounds : Summarize(*f_.inputs()[i]).bounds;
  }
  Interval output() const override {
    return eager_ ? Summarize(*f_.outputs()[0]).bounds : f_.results()[0].bounds;
  }
  bool eager() const override { return eager_; }
  bool tracked(int i) const override { return !f_.tangents()[i].absent(); }
  bool same_inputs() const override { return tracked(0) && f_.inputs()[0] == f_.inputs()[1]; }

 private:
  Forward& f_;
  const bool eager_;
};

// For an op that has run.
Status FindTangents(Forward& f) {
  const OpDef& def = f.op().def();
  const auto has_tangents = [](const TensorRef& output) { return HasTangents(output->dtype()); };
  if (std::ranges::none_of(f.outputs(), has_tangents)) return OkStatus();
  Status missing;
  bool rough = false, steep = false;
  for (const Tangent& tangent : f.tangents()) {
    missing.Update(tangent.missing);
    rough = rough || tangent.rough;
  }
  const bool eager = f.outputs()[0]->trace() == nullptr;
  if (def.bounds != nullptr && !eager && IsFloat(f.output().dtype()))
    f.results()[0].bounds = def.bounds(TangentBounds(f, false));
  if (def.steep != nullptr && def.steep(TangentBounds(f, false))) {
    rough = true;
    steep = !eager || def.steep(TangentBounds(f, true));
  }
  if (missing.ok()) ApplyForwardRule(f, steep);
  if (absl::IsUnimplemented(f.status())) {
    missing = f.status();
  } else if (!f.ok()) {
    if (f.op().CallsOut()) return f.status();
    return {f.status().code(),
            Message(f.status().message(), " (in the tangent of ", def.name, ")")};
  }
  for (Tangent& result : f.results()) {
    if (!missing.ok()) result = {.missing = missing};
    result.rough = result.rough || rough;
  }
  return OkStatus();
}

}  // namespace

Status ForwardMode::Execute(const Op& op, Inputs inputs, Outputs& outputs) {
  if (!Records(op, inputs)) return parent().Execute(op, inputs, outputs);
  for (Tensor* input : inputs) {
    if (input->donated()) input->set_donated(false);
  }
  if (DoesArithmeticOn(kNarrowFloats, op, inputs)) {
    const auto execute = [&](const Op& step, Inputs in, Outputs& out) {
      return Execute(step, in, out);
    };
    return ExecuteWidened(kNarrowFloats, op, inputs, outputs, execute);
  }
  const OpDef& def = op.def();
  if (def.expand &&
      (!def.gradient || (def.records_expansion && def.records_expansion(*this, op)))) {
    return Expand(*this, op, inputs, outputs);
  }
  const int count = static_cast<int>(inputs.size());
  Tangents tangents(count);
  for (int i = 0; i < count; ++i) {
    if (def.InputFor(i, count).differentiable) tangents[i] = TangentOf(inputs[i]);
  }
  if (!def.runs_graph()) UG_RETURN_IF_ERROR(parent().Execute(op, inputs, outputs));
  const Ref<Context> placed = WithDevice(*into_, op.device());
  Forward f(*placed, parent(), op, inputs, tangents, outputs);
  if (def.runs_graph()) {
    def.forward(f);
    UG_RETURN_IF_ERROR(f.status());
  } else {
    UG_RETURN_IF_ERROR(FindTangents(f));
  }
  for (size_t k = 0; k < outputs.size(); ++k) {
    if (outputs[k]) SetTangent(*outputs[k], std::move(f.results()[k]));
  }
  return OkStatus();
}

void ForwardMode::SetTangent(Tensor& tensor, Tangent tangent) {
  if (tangent.absent() || !HasTangents(tensor.dtype())) return;
  uint64_t none = 0;
  tensor.identity().compare_exchange_strong(none, ReserveIdentities(1));
  tangents_.Add(TensorRef(&tensor), std::move(tangent), tensor);
}

Tangent ForwardMode::TangentOf(const Tensor* tensor) const {
  const Tangent* found = tensor != nullptr ? tangents_.Find(*tensor) : nullptr;
  return found != nullptr ? *found : Tangent();
}

Status RunForward(Context& context, Context& into, Body body, Inputs inputs,
                  absl::Span<const Tangent> tangents, Outputs& outputs, Tangents& results) {
  const auto mode = New<ForwardMode>(context, into);
  const absl::Cleanup close = [&] { mode->Close(); };
  Outputs arguments(inputs.begin(), inputs.end());
  for (size_t i = 0; i < arguments.size(); ++i) {
    if (tangents[i].absent()) continue;
    // One tensor may be several inputs.
    UG_RETURN_IF_ERROR(Refresh(context, arguments[i]));
    mode->SetTangent(*arguments[i], tangents[i]);
  }
  Outputs values;
  UG_RETURN_IF_ERROR(body(*mode, Borrow(arguments), values));
  for (TensorRef& value : values) {
    results.push_back(mode->TangentOf(value.get()));
    outputs.push_back(std::move(value));
  }
  return OkStatus();
}

Status ReplayForward(Context& context, Context& into, const Graph& graph, Inputs inputs,
                     absl::Span<const Tangent> tangents, Outputs& outputs, Tangents& results) {
  const auto replay = [&](Context& mode, Inputs arguments, Outputs& values) {
    return ReplayNeeded(graph, mode, {arguments.begin(), arguments.end()}, values);
  };
  return RunForward(context, into, replay, inputs, tangents, outputs, results);
}

Status PushForward(Context& context, Context& into, Body body, Inputs inputs, Inputs vectors,
                   Outputs& outputs, Outputs& tangents) {
  Emitter e(into);
  Tangents directions, results;
  for (Tensor* given : vectors) {
    if (given == nullptr) {
      directions.emplace_back();
      continue;
    }
    const Expr vector(e, given);
    directions.push_back(
        {Identity(vector).ref(), MayHoldZero(vector) ? Indicator(vector).ref() : nullptr});
  }
  UG_RETURN_IF_ERROR(e.status());
  UG_RETURN_IF_ERROR(RunForward(context, into, body, inputs, directions, outputs, results));
  for (Tangent& result : results) {
    UG_RETURN_IF_ERROR(result.missing);
    tangents.push_back(std::move(result.value));
  }
  return OkStatus();
}

}  // namespace ug
