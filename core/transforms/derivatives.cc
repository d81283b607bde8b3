#include "core/transforms/derivatives.h"

#include <memory>

#include "core/context/algebra.h"
#include "core/transforms/forward/forward_mode.h"
#include "core/transforms/jacobians.h"
#include "core/transforms/reverse/tape.h"

namespace ug {
namespace {

// One call of a transformed function.
struct Call {
  Context& context;
  const std::string& name;
  const Differentiand& f;
  Inputs inputs;           // Those of `f`.
  Inputs vectors;          // Those that the transform adds.
  TensorPointers sources;  // The arguments among the inputs.
};

// A custom gradient that a tape has recorded may hold the tape, so each is closed when it is done.
struct CloseTape {
  void operator()(Tape* tape) const {
    tape->Close();
    tape->Release();
  }
};
using OwnedTape = std::unique_ptr<Tape, CloseTape>;

// A call of the function that a tape has recorded.
struct Recorded {
  OwnedTape tape;
  Outputs values;
};

StatusOr<OwnedTape> Watching(Context& context, Inputs sources, bool persistent = false) {
  OwnedTape tape(
      New<Tape>(context, TapeOptions{.persistent = persistent, .zero_gradients = true}).Leak());
  for (Tensor* source : sources) UG_RETURN_IF_ERROR(tape->Watch(*source));
  return tape;
}

StatusOr<Recorded> Record(const Call& call, Context& context, bool persistent = false) {
  Recorded recorded;
  UG_ASSIGN_OR_RETURN(recorded.tape, Watching(context, call.sources, persistent));
  UG_RETURN_IF_ERROR(call.f.function->Call(*recorded.tape, call.inputs, recorded.values));
  return recorded;
}

bool IsFloatTensor(const TensorRef& tensor) { return tensor && IsFloat(tensor->dtype()); }

Status CheckVectors(const Call& call) {
  for (int i = 0; i < call.vectors.size(); ++i) {
    const TensorSpec& vector = call.vectors[i]->spec();
    const TensorSpec& source = call.sources[i]->spec();
    if (vector.dtype == source.dtype && Unify(vector.shape, source.shape)) continue;
    return InvalidArgument(call.name, ": the vector for input ", call.f.arguments[i], " is ",
                           vector, ", but the input is ", source);
  }
  return OkStatus();
}

// Appends the gradients, after the function's outputs if `with_values`.
Status EmitGradient(const Call& call, Context& context, bool with_values, Outputs& outputs) {
  UG_ASSIGN_OR_RETURN(const Recorded forward, Record(call, context));
  if (forward.values.empty()) return InvalidArgument(call.name, ": the function has no output");
  const TensorRef& target = forward.values[0];
  if (!IsFloatTensor(target)) {
    return InvalidArgument(call.name, ": the first output is ",
                           target ? NameOf(target->dtype()) : "NULL", ", not floating-point");
  }
  if (with_values) outputs = forward.values;
  return forward.tape->Gradient(context, {target.get()}, {}, call.sources, outputs);
}

// The function with other values for its arguments.
struct OfArguments {
  Status operator()(Context& context, Inputs arguments, Outputs& outputs) const {
    TensorPointers inputs(call.inputs.begin(), call.inputs.end());
    for (size_t j = 0; j < arguments.size(); ++j) inputs[call.f.arguments[j]] = arguments[j];
    return call.f.function->Call(context, inputs, outputs);
  }

  const Call& call;
};

Status EmitJvp(const Call& call, Outputs& outputs) {
  UG_RETURN_IF_ERROR(CheckVectors(call));
  Outputs tangents;
  UG_RETURN_IF_ERROR(PushForward(call.context, call.context, OfArguments{call}, call.sources,
                                 call.vectors, outputs, tangents));
  Emitter e(call.context);
  for (size_t k = 0; k < tangents.size(); ++k) {
    const TensorRef value = outputs[k];
    outputs.push_back(!value || !IsInexact(value->dtype()) ? nullptr
                      : tangents[k]                        ? tangents[k]
                                                           : ZerosLike({e, value}).ref());
  }
  return e.status();
}

Status EmitForwardJacobian(const Call& call, Outputs& outputs) {
  return JacobiansForward(call.context, OfArguments{call}, call.sources, outputs);
}

template <auto kJacobians>
Status EmitTapedJacobian(const Call& call, Outputs& outputs) {
  UG_ASSIGN_OR_RETURN(const Recorded forward, Record(call, call.context, /*persistent=*/true));
  return kJacobians(call.context, *forward.tape, Borrow(forward.values), call.sources, outputs);
}

// The Hessian is symmetric, so Hv is the gradient of (gradient . v).
Status EmitHvp(const Call& call, Outputs& outputs) {
  UG_RETURN_IF_ERROR(CheckVectors(call));
  UG_ASSIGN_OR_RETURN(const OwnedTape outer, Watching(call.context, call.sources));
  Outputs gradients;
  UG_RETURN_IF_ERROR(EmitGradient(call, *outer, false, gradients));
  return outer->Gradient(call.context, Borrow(gradients), call.vectors, call.sources, outputs);
}

Status FindSources(Call& call) {
  for (const int i : call.f.arguments) {
    if (i >= call.inputs.size()) {
      return InvalidArgument(call.name, ": differentiates by input ", i, ", but '",
                             call.f.function->name(), "' is given ", call.inputs.size(), " inputs");
    }
    if (!IsInexact(call.inputs[i]->dtype())) {
      return InvalidArgument(call.name, ": differentiates by input ", i, ", which is ",
                             call.inputs[i]->dtype(), ", not floating-point");
    }
    call.sources.push_back(call.inputs[i]);
  }
  return OkStatus();
}

Ref<Function> Transform(const Differentiand& f, const char* suffix, size_t num_vectors,
                        int num_outputs, std::function<Status(const Call&, Outputs&)> emit) {
  const std::string name = Message(f.function->name(), "_", suffix);
  const auto model = [f, name, num_vectors, emit = std::move(emit)](Context& context, Inputs inputs,
                                                                    Outputs& outputs) {
    if (inputs.size() < num_vectors) {
      return InvalidArgument(name, ": takes the function's inputs and then ", num_vectors,
                             " vectors, but got ", inputs.size(), " tensors");
    }
    Call call{context, name, f, inputs.first(inputs.size() - num_vectors),
              inputs.last(num_vectors)};
    UG_RETURN_IF_ERROR(FindSources(call));
    return emit(call, outputs);
  };
  return New<Function>(name, num_outputs, model, f.function->traces(), f.function->runtime(),
                       Function::Parts{f.function.get()});
}

int NumArguments(const Differentiand& f) { return static_cast<int>(f.arguments.size()); }

// For a transform with `each` outputs for each of the function's, and `more`.
int NumOutputs(const Differentiand& f, int each, int more = 0) {
  const int count = f.function->num_outputs();
  return count == Function::kVariadic ? count : count * each + more;
}

}  // namespace

Ref<Function> GradientOf(const Differentiand& f) {
  return Transform(f, "gradient", 0, NumArguments(f), [](const Call& call, Outputs& outputs) {
    return EmitGradient(call, call.context, false, outputs);
  });
}

Ref<Function> ValueAndGradientOf(const Differentiand& f) {
  return Transform(f, "value_and_gradient", 0, NumOutputs(f, 1, NumArguments(f)),
                   [](const Call& call, Outputs& outputs) {
                     return EmitGradient(call, call.context, true, outputs);
                   });
}

Ref<Function> VjpOf(const Differentiand& f, const std::vector<int>& seeded) {
  const auto emit = [seeded](const Call& call, Outputs& outputs) -> Status {
    UG_ASSIGN_OR_RETURN(const Recorded forward, Record(call, call.context));
    TensorPointers targets;
    for (const int i : seeded) {
      if (i >= forward.values.size() || !forward.values[i]) {
        return InvalidArgument(call.name, ": output ", i, " is NULL");
      }
      targets.push_back(forward.values[i].get());
    }
    return forward.tape->Gradient(call.context, targets, call.vectors, call.sources, outputs);
  };
  return Transform(f, "vjp", seeded.size(), NumArguments(f), emit);
}

Ref<Function> JvpOf(const Differentiand& f) {
  return Transform(f, "jvp", f.arguments.size(), NumOutputs(f, 2), EmitJvp);
}

Ref<Function> JacobianOf(const Differentiand& f) {
  return Transform(f, "jacobian", 0, NumOutputs(f, NumArguments(f)), EmitTapedJacobian<Jacobians>);
}

Ref<Function> ForwardJacobianOf(const Differentiand& f) {
  return Transform(f, "jacfwd", 0, NumOutputs(f, NumArguments(f)), EmitForwardJacobian);
}

Ref<Function> ReverseJacobianOf(const Differentiand& f) {
  return Transform(f, "jacrev", 0, NumOutputs(f, NumArguments(f)),
                   EmitTapedJacobian<JacobiansReverse>);
}

Ref<Function> HvpOf(const Differentiand& f) {
  return Transform(f, "hvp", f.arguments.size(), NumArguments(f), EmitHvp);
}

}  // namespace ug
