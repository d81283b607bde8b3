#include "core/transforms/reverse/user_rule.h"

#include <algorithm>

#include "core/transforms/reverse/tape_stack.h"

namespace ug {
namespace {

bool MakesZeros(const Op& op, Inputs inputs) {
  if (op.Is("ZerosLike")) return true;
  if (!op.Is("Fill") && !op.Is("BroadcastTo")) return false;
  const Tensor& value = *inputs[op.Is("Fill") ? 1 : 0];
  return value.rank() == 0 && std::all_of(value.data(), value.data() + value.bytes(),
                                          [](std::byte part) { return part == std::byte{0}; });
}

// Notes the tensors that ops have computed from a rule's arguments, or from what a tape tracks.
// The tapes know the derivatives of those, even where they are zero.
class Provenance final : public Wrapper {
 public:
  Provenance(Context& parent, const Outputs& arguments) : Wrapper(parent), tapes_(parent) {
    for (const TensorRef& argument : arguments) Add(argument);
  }

  Status Execute(const Op& op, Inputs inputs, Outputs& outputs) override {
    UG_RETURN_IF_ERROR(parent().Execute(op, inputs, outputs));
    if (std::ranges::any_of(inputs, [&](const Tensor* input) { return Knows(*input); }) ||
        MakesZeros(op, inputs)) {
      for (const TensorRef& output : outputs) Add(output);
    }
    return OkStatus();
  }

  bool Knows(const Tensor& tensor) const {
    return untracked_.contains(&tensor) || tapes_.Tracks(tensor);
  }

 private:
  void Add(const TensorRef& tensor) {
    if (tensor && !tapes_.Tracks(*tensor)) untracked_[tensor.get()] = tensor;
  }

  const TapeStack tapes_;
  HashMap<const Tensor*, TensorRef> untracked_;  // Each is held, so that no address is reused.
};

// Runs the rule, and marks the gradients that come from nowhere. A trace has no elements to read,
// and without a tape nobody can ask for a derivative.
Status RunRule(Context& context, const std::string& name, Body rule, const Outputs& arguments,
               Outputs& gradients) {
  if (context.trace() != nullptr || TapeStack(context).empty()) {
    return rule(context, Borrow(arguments), gradients);
  }
  const auto provenance = New<Provenance>(context, arguments);
  UG_RETURN_IF_ERROR(rule(*provenance, Borrow(arguments), gradients));
  for (TensorRef& gradient : gradients) {
    if (!gradient || provenance->Knows(*gradient)) continue;
    TensorPointers operands = Borrow(arguments);
    operands.insert(operands.begin(), gradient.get());
    Outputs marked;
    UG_RETURN_IF_ERROR(
        context.Execute(Op(Def<"_OpaqueGradient">(), {{"rule", name}}), operands, marked));
    gradient = std::move(marked[0]);
  }
  return OkStatus();
}

// In a provisional sweep, what no seed reaches is no gradient, and what only absent seeds reach is
// zero. A user's rule need not be linear, so one node makes each of `tensors` depend on all
// `upstreams`.
Status Tie(Backward& b, Outputs& tensors, const Outputs& upstreams) {
  if (!b.provisional()) return OkStatus();
  TensorPointers operands = Borrow(tensors);
  operands.erase(std::remove(operands.begin(), operands.end(), nullptr), operands.end());
  for (const TensorRef& upstream : upstreams) operands.push_back(upstream.get());
  Outputs tied;
  UG_RETURN_IF_ERROR(b.context().Execute(Op(Def<"IdentityN">()), operands, tied));
  int next = 0;
  for (TensorRef& tensor : tensors) {
    if (tensor) tensor = std::move(tied[next++]);
  }
  return OkStatus();
}

}  // namespace

Status ApplyUserRule(Backward& b, const std::string& name, int num_inputs, int num_outputs,
                     Body rule) {
  Outputs arguments;
  for (int i = 0; i < num_inputs; ++i) arguments.push_back(b.input(i).ref());
  for (int i = 0; i < num_outputs; ++i) arguments.push_back(b.output(i).ref());
  Outputs upstreams;
  for (int i = 0; i < num_outputs; ++i) upstreams.push_back(b.UpstreamOrZeros(i).ref());
  UG_RETURN_IF_ERROR(b.status());
  UG_RETURN_IF_ERROR(Tie(b, upstreams, {}));
  arguments.insert(arguments.end(), upstreams.begin(), upstreams.end());
  Outputs gradients;
  UG_RETURN_IF_ERROR(RunRule(b.context(), name, rule, arguments, gradients));
  if (gradients.size() != num_inputs) {
    return InvalidArgument(name, ": returns ", gradients.size(), " gradients for ", num_inputs,
                           " inputs");
  }
  UG_RETURN_IF_ERROR(Tie(b, gradients, upstreams));
  for (int i = 0; i < num_inputs; ++i) {
    if (!gradients[i] || !b.wants(i)) continue;
    const Expr input = b.input(i);
    if (gradients[i]->dtype() != input.dtype() || !Unify(gradients[i]->shape(), input.shape())) {
      return InvalidArgument(name, ": the gradient of input ", i, " is ", gradients[i]->spec(),
                             ", but the input is ", input.spec());
    }
    b.Add(i, {b, std::move(gradients[i])});
  }
  return b.status();
}

}  // namespace ug
