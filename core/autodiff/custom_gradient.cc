#include "core/autodiff/custom_gradient.h"

#include <algorithm>

namespace ug {
namespace {

// Tapes see no path from x to y = forward(_Detach(x)); _CustomGradient(x, y) then supplies one.
Status CallWithRule(const Function& forward, const Ref<const Function>& backward, Context& context,
                    Inputs inputs, Outputs& outputs) {
  if (backward->num_outputs() != inputs.size()) {
    return InvalidArgument(forward.name(), ": has ", inputs.size(), " inputs, but its gradient '",
                           backward->name(), "' returns ", backward->num_outputs(), " values");
  }
  Emitter e(context);
  Outputs detached;
  for (Tensor* input : inputs) detached.push_back(Apply<"_Detach">({Expr(e, input)}).ref());
  UG_RETURN_IF_ERROR(e.status());
  Outputs results;
  UG_RETURN_IF_ERROR(forward.Call(context, Borrow(detached), results));

  TensorPointers operands(inputs.begin(), inputs.end());
  for (int i = 0; i < results.size(); ++i) {
    if (!results[i]) {
      return InvalidArgument(forward.name(), ": output ", i, " is NULL, which a function with a ",
                             "custom gradient may not return");
    }
    operands.push_back(results[i].get());
  }
  const Op op(Def<"_CustomGradient">(), {{"backward", backward}, {"num_inputs", inputs.size()}});
  return context.Execute(op, operands, outputs);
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

Status ApplyUserRule(Backward& b, const std::string& name, int num_inputs, Body rule) {
  Outputs arguments;
  for (int i = 0; i < num_inputs; ++i) arguments.push_back(b.input(i).ref());
  for (int i = 0; i < b.num_outputs(); ++i) arguments.push_back(b.output(i).ref());
  Outputs upstreams;
  for (int i = 0; i < b.num_outputs(); ++i) upstreams.push_back(b.UpstreamOrZeros(i).ref());
  UG_RETURN_IF_ERROR(b.status());
  UG_RETURN_IF_ERROR(Tie(b, upstreams, {}));
  arguments.insert(arguments.end(), upstreams.begin(), upstreams.end());
  Outputs gradients;
  UG_RETURN_IF_ERROR(rule(b.context(), Borrow(arguments), gradients));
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

Ref<Function> WithCustomGradient(Ref<const Function> forward, Ref<const Function> backward) {
  const Function& original = *forward;
  const Function::Parts parts = {forward.get(), backward.get()};
  const auto model = [forward = std::move(forward),
                      use = Share(Function::UseAsGradient(std::move(backward)))](
                         Context& context, Inputs inputs, Outputs& outputs) {
    return CallWithRule(*forward, use->value.function(), context, inputs, outputs);
  };
  return New<Function>(original.name(), original.num_outputs(), model, original.traces(),
                       original.runtime(), parts);
}

}  // namespace ug
