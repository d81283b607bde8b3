// Op by op, the residuals are live tensors that the backward function holds. For traces see
// custom_call.h.

#include "core/transforms/reverse/custom_gradient.h"

#include "core/transforms/reverse/custom_call.h"
#include "core/transforms/reverse/tape.h"
#include "core/transforms/reverse/tape_stack.h"

namespace ug {
namespace {

// Forwards to a tape of its own, which it makes watch each tensor from outside that the tapes
// around it track.
class CaptureWatcher final : public Wrapper {
 public:
  CaptureWatcher(Tape& tape, const Outputs& arguments)
      : Wrapper(static_cast<Context&>(tape)), tape_(tape), outer_(tape.parent()) {
    NoteInside(arguments);
  }

  Status Execute(const Op& op, Inputs inputs, Outputs& outputs) override {
    for (Tensor* input : inputs) {
      if (!outer_.Tracks(*input) || !seen_.try_emplace(input->identity().load()).second) continue;
      UG_RETURN_IF_ERROR(tape_.Watch(*input));
      captures_.emplace_back(input);
    }
    UG_RETURN_IF_ERROR(tape_.Execute(op, inputs, outputs));
    NoteInside(outputs);
    return OkStatus();
  }

  const Outputs& captures() const { return captures_; }

 private:
  void NoteInside(const Outputs& tensors) {
    for (const TensorRef& tensor : tensors) {
      if (tensor && outer_.Tracks(*tensor)) seen_.try_emplace(tensor->identity().load());
    }
  }

  Tape& tape_;
  const TapeStack outer_;
  HashMap<uint64_t, bool> seen_;  // By identity.
  Outputs captures_;
};

// The backward function for the captures, from the tape that has watched them.
Ref<const Function> SweepToCaptures(const std::string& name, Ref<Tape> tape, Outputs results,
                                    Outputs captures) {
  const auto count = static_cast<int>(captures.size());
  const auto sweep = [tape = std::move(tape), results = std::move(results),
                      captures = std::move(captures)](Context& context, Inputs arguments,
                                                      Outputs& gradients) {
    return tape->Gradient(context, Borrow(results), arguments.last(results.size()),
                          Borrow(captures), gradients);
  };
  return New<Function>(name, count, sweep, /*traces=*/false);
}

}  // namespace

Status RecordCustomGradient(const std::string& name, CustomForward forward, Context& context,
                            Inputs inputs, const Outputs& arguments, Outputs& outputs) {
  const auto tape = New<Tape>(context, TapeOptions{.persistent = true});
  const auto watcher = New<CaptureWatcher>(*tape, arguments);
  Outputs results;
  Ref<const Function> backward;
  UG_RETURN_IF_ERROR(forward(*watcher, Borrow(arguments), results, backward));

  Emitter e(context);
  for (const TensorRef& result : results) {
    outputs.push_back(Apply<"_Detach">({Expr(e, result)}).ref());
  }
  UG_RETURN_IF_ERROR(e.status());
  if (const Outputs& captures = watcher->captures(); !captures.empty()) {
    UG_RETURN_IF_ERROR(AttachGradient(context, SweepToCaptures(name, tape, results, captures),
                                      Borrow(captures), outputs));
  }
  return AttachGradient(context, backward, inputs, outputs);
}

Status CallWithCustomGradient(const std::string& name, CustomForward forward, Residuals residuals,
                              Context& context, Inputs inputs, Outputs& outputs) {
  const auto checked = [&](Context& inner, Inputs arguments, Outputs& results,
                           Ref<const Function>& backward) -> Status {
    UG_RETURN_IF_ERROR(forward(inner, arguments, results, backward));
    for (int i = 0; i < results.size(); ++i) {
      if (!results[i]) {
        return InvalidArgument(name, ": output ", i, " is NULL, which a function with a ",
                               "custom gradient may not return");
      }
      // The result may be a captured tensor itself, which only an op reveals.
      UG_RETURN_IF_ERROR(Refresh(inner, results[i]));
    }
    return OkStatus();
  };
  if (context.trace() != nullptr) {
    return EmitCustomCall(name, checked, residuals, context, inputs, outputs);
  }
  const TapeStack tapes(context);
  if (Ref<const Function> unused; tapes.empty()) return checked(context, inputs, outputs, unused);
  // A tape needs the derivatives of the residuals only if it records the backward pass of a tape
  // inside it. So the innermost one is not shown where the arguments come from.
  Outputs arguments(inputs.begin(), inputs.end());
  for (TensorRef& argument : arguments) {
    UG_RETURN_IF_ERROR(Refresh(tapes.innermost().parent(), argument));
  }
  return RecordCustomGradient(name, checked, context, inputs, arguments, outputs);
}

Ref<Function> WithCustomGradient(Ref<const Function> forward, Ref<const Function> backward) {
  const Function& original = *forward;
  const Function::Parts parts = {forward.get(), backward.get()};
  const auto model = [forward = std::move(forward),
                      use = Share(Function::UseAsGradient(std::move(backward)))](
                         Context& context, const std::string& /*key*/, Inputs inputs,
                         Outputs& outputs, Function::Note& note) {
    const Ref<const Function>& rule = use->value.function();
    if (rule->num_outputs() != Function::kVariadic && rule->num_outputs() != inputs.size()) {
      return InvalidArgument(forward->name(), ": has ", inputs.size(),
                             " inputs, but its gradient '", rule->name(), "' returns ",
                             rule->num_outputs(), " values");
    }
    const auto run = [&](Context& inner, Inputs arguments, Outputs& results,
                         Ref<const Function>& chosen) {
      chosen = rule;
      return forward->Call(inner, arguments, results, &note);
    };
    return CallWithCustomGradient(forward->name(), run, Residuals::kNone, context, inputs, outputs);
  };
  return New<Function>(original.name(), original.num_outputs(), Function::KeyedModel(model),
                       original.traces(), original.runtime(), parts);
}

}  // namespace ug
