#include "core/transforms/derivatives.h"

#include <memory>

#include "core/context/algebra.h"
#include "core/graph/control_flow.h"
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

// The reverse sweep is linear in its seeds, u -> J'u, so its own gradient with seed v is Jv,
// whatever u is.
Status EmitJvp(const Call& call, Outputs& outputs) {
  UG_RETURN_IF_ERROR(CheckVectors(call));
  UG_ASSIGN_OR_RETURN(const Recorded forward, Record(call, call.context));
  Emitter e(call.context);
  TensorPointers targets;
  Outputs seeds;
  for (const TensorRef& value : forward.values) {
    if (!IsFloatTensor(value)) continue;
    targets.push_back(value.get());
    seeds.push_back(Identity(ZerosLike({e, value})).ref());
  }
  UG_RETURN_IF_ERROR(e.status());
  UG_ASSIGN_OR_RETURN(const OwnedTape transpose, Watching(call.context, Borrow(seeds)));
  Outputs gradients;
  UG_RETURN_IF_ERROR(
      forward.tape->Gradient(*transpose, targets, Borrow(seeds), call.sources, gradients));
  Outputs tangents;
  UG_RETURN_IF_ERROR(
      transpose->Gradient(call.context, Borrow(gradients), call.vectors, Borrow(seeds), tangents));
  outputs = forward.values;
  int next = 0;
  for (const TensorRef& value : forward.values) {
    outputs.push_back(IsFloatTensor(value) ? tangents[next++] : nullptr);
  }
  return OkStatus();
}

// Appends the Jacobians of one output, a row for each trip of a loop.
Status EmitJacobians(const Call& call, Tape& tape, Tensor& output, Outputs& outputs) {
  Emitter e(call.context);
  const Expr y(e, &output);
  Outputs stacked;
  if (tape.Tracks(output) && output.size() != 0) {
    const Expr positions = Apply<"Range">({e.Int(0), SizeOf(y), e.Int(1)});
    const Expr shape = ShapeOf(y);
    // If the output turns out to be empty, a spare trip gives the rows their shape.
    const Expr trips = Apply<"Range">({e.Int(0), Maximum(SizeOf(y), e.Int(1)), e.Int(1)});
    UG_RETURN_IF_ERROR(e.status());
    const auto row = [&](Context& inner, Inputs position, Outputs& gradients) {
      Emitter trip(inner);
      const Expr one_hot = Cast(Equal(Expr(trip, position[0]), positions), y.dtype());
      const Expr seed = Reshape(one_hot, shape);
      UG_RETURN_IF_ERROR(trip.status());
      return tape.Gradient(inner, {&output}, {seed.tensor()}, call.sources, gradients);
    };
    UG_RETURN_IF_ERROR(Scan(call.context, row, {trips.tensor()}, 0, {}, stacked));
    for (TensorRef& rows : stacked) {
      if (!y.shape().known()) rows = GatherV2(Expr(e, rows), positions, e.Int(0)).ref();
    }
  }
  for (int i = 0; i < call.sources.size(); ++i) {
    const Expr x(e, call.sources[i]);
    const Expr shape = Apply<"ConcatV2">({ShapeOf(y), ShapeOf(x), e.Int(0)});
    outputs.push_back(stacked.empty() ? Fill(shape, ScalarLike(x, 0)).ref()
                                      : Reshape(Expr(e, stacked[i]), shape).ref());
  }
  return e.status();
}

Status EmitJacobian(const Call& call, Outputs& outputs) {
  UG_ASSIGN_OR_RETURN(const Recorded forward, Record(call, call.context, /*persistent=*/true));
  for (const TensorRef& value : forward.values) {
    if (IsFloatTensor(value)) {
      UG_RETURN_IF_ERROR(EmitJacobians(call, *forward.tape, *value, outputs));
    } else {
      outputs.resize(outputs.size() + call.sources.size());
    }
  }
  return OkStatus();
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
  return Transform(f, "jacobian", 0, NumOutputs(f, NumArguments(f)), EmitJacobian);
}

Ref<Function> HvpOf(const Differentiand& f) {
  return Transform(f, "hvp", f.arguments.size(), NumArguments(f), EmitHvp);
}

}  // namespace ug
