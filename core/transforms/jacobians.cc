#include "core/transforms/jacobians.h"

#include <algorithm>

#include "core/graph/control_flow.h"
#include "core/ops/geometry/broadcasting.h"
#include "core/ops/geometry/sizes.h"
#include "core/ops/geometry/vectors.h"
#include "core/transforms/batching/batcher.h"
#include "core/transforms/batching/forms.h"
#include "core/transforms/forward/forward_mode.h"
#include "core/transforms/forward/transposition.h"

namespace ug {
namespace {

bool HasDerivative(const Tensor* value) { return value != nullptr && IsInexact(value->dtype()); }

bool HoldsComplex(Inputs tensors) {
  return std::ranges::any_of(tensors, [](const Tensor* x) { return x && IsComplex(x->dtype()); });
}

// The basis is real, so it would miss half of a complex space.
Status RequireRealBasis(const char* mode, const char* what, Inputs tensors) {
  if (!HoldsComplex(tensors)) return OkStatus();
  return InvalidArgument("a Jacobian in ", mode, " mode needs real ", what,
                         ", but one is complex; ", "use its real and imaginary parts");
}

enum class Basis { kAtOnce, kOneByOne };

// Runs `body` on each of the `size` vectors of the basis, and stacks what it returns.
Status OverBasis(const Expr& size, DType dtype, Basis how, Body body, Outputs& stacked) {
  Emitter& e = size.emitter();
  const std::optional<Dims> known = size.Ints();
  if (known == Dims{1}) {
    const Expr one = Fill(e.Ints({1}), e.Scalar(1, dtype));
    UG_RETURN_IF_ERROR(e.status());
    return body(e.context(), {one.tensor()}, stacked);
  }
  // If there turn out to be none, a spare vector gives the results their shapes.
  const bool spare = !known || known == Dims{0};
  const Expr count = spare ? Maximum(size, e.Int(1)) : size;
  const Expr positions = Iota(size), numbers = Iota(count);
  UG_RETURN_IF_ERROR(e.status());
  if (how == Basis::kOneByOne) {
    const auto step = [&](Context& inner, Inputs number, Outputs& results) -> Status {
      Emitter trip(inner);
      const Expr vector = Cast(Equal(Expr(trip, number[0]), positions), dtype);
      UG_RETURN_IF_ERROR(trip.status());
      return body(inner, {vector.tensor()}, results);
    };
    UG_RETURN_IF_ERROR(Scan(e.context(), step, {numbers.tensor()}, 0, {}, stacked));
  } else {
    const Expr identity = Cast(Equal(ExpandDims(numbers, e.Int(1)), positions), dtype);
    UG_RETURN_IF_ERROR(e.status());
    Batched vectors = StackedValue(identity.ref());
    vectors.basis = !spare;
    const Batch batch{count.ref()};
    std::vector<Batched> results;
    UG_RETURN_IF_ERROR(RunBatched(e.context(), batch, body, {vectors}, results));
    for (const Batched& result : results) {
      stacked.push_back(
          result.tensor ? InForm(e, batch, result, Form::kStacked, result.example).ref() : nullptr);
    }
  }
  for (TensorRef& rows : stacked) {
    if (spare && rows) rows = GatherV2(Expr(e, rows), positions, e.Int(0)).ref();
  }
  return e.status();
}

Expr BlockShape(const Expr& y, const Expr& x) {
  const bool known = y.shape().known() && x.shape().known();
  return known ? y.emitter().Ints(Join(y.shape().dims(), x.shape().dims()))
               : Joined({ShapeOf(y), ShapeOf(x)});
}

// `push` maps a tangent for each source to one, or null, for each of the `values`, which it may
// also be the one to compute.
Status JacobiansByColumns(Context& context, Body push, Inputs sources, const Outputs& values,
                          Outputs& jacobians) {
  UG_RETURN_IF_ERROR(RequireRealBasis("forward", "arguments", sources));
  Emitter e(context);
  std::vector<Expr> starts = {e.Int(0)};
  for (Tensor* source : sources) {
    const Expr size = SizeOf({e, source});
    starts.push_back(size.Ints() ? Plus(starts.back(), size.Ints()->front())
                                 : starts.back() + size);
  }
  const auto column = [&](Context& inner, Inputs vector, Outputs& tangents) -> Status {
    Emitter one(inner);
    Outputs parts;
    for (size_t j = 0; j < sources.size(); ++j) {
      const Expr all(one, vector[0]), x(one, sources[j]);
      const Expr part = sources.size() == 1 ? all
                                            : Slice(all, Vector({Expr(one, starts[j].tensor())}),
                                                    Vector({SizeOf(x)}));
      parts.push_back(ReshapeLike(Cast(part, x.dtype()), x).ref());
    }
    UG_RETURN_IF_ERROR(one.status());
    return push(inner, Borrow(parts), tangents);
  };
  Outputs columns;
  UG_RETURN_IF_ERROR(
      OverBasis(starts.back(), sources[0]->dtype(), Basis::kAtOnce, column, columns));
  for (size_t k = 0; k < values.size(); ++k) {
    for (size_t j = 0; j < sources.size(); ++j) {
      const Expr y(e, values[k]), x(e, sources[j]);
      if (!HasDerivative(y.tensor())) {
        jacobians.emplace_back();
        continue;
      }
      if (!columns[k]) {
        jacobians.push_back(Fill(BlockShape(y, x), ScalarLike(y, 0)).ref());
        continue;
      }
      Expr rows = Reshape(Expr(e, columns[k]), Vector({starts.back(), SizeOf(y)}));
      if (sources.size() > 1) {
        rows = Slice(rows, Vector({starts[j], e.Int(0)}), Vector({SizeOf(x), SizeOf(y)}));
      }
      jacobians.push_back(Reshape(Transpose(rows, e.Ints({1, 0})), BlockShape(y, x)).ref());
    }
  }
  return e.status();
}

// Forward mode for what a tape has recorded.
class Pushforward {
 public:
  Status Record(Context& context, Tape& tape, Inputs values, Inputs sources) {
    TensorPointers targets;
    for (Tensor* value : values) {
      is_target_.push_back(HasDerivative(value));
      if (is_target_.back()) targets.push_back(value);
    }
    const auto pull = [&](Context& inner, Inputs seeds, Outputs& gradients) {
      return tape.Gradient(inner, targets, seeds, sources, gradients);
    };
    return transposition_.Record(context, pull, targets);
  }

  Status Apply(Context& into, Inputs vectors, Outputs& tangents) {
    Outputs found;
    UG_RETURN_IF_ERROR(transposition_.Apply(into, vectors, found));
    size_t next = 0;
    for (const bool is_target : is_target_) tangents.push_back(is_target ? found[next++] : nullptr);
    return OkStatus();
  }

 private:
  Transposition transposition_;
  std::vector<bool> is_target_;
};

int64_t ElementsOf(Inputs tensors) {
  int64_t count = 0;
  for (const Tensor* tensor : tensors) {
    if (HasDerivative(tensor)) count = AddSizes(count, tensor->shape().size());
  }
  return count;
}

}  // namespace

Status JacobiansForward(Context& context, Body f, Inputs sources, Outputs& jacobians) {
  Outputs values;
  const auto push = [&](Context& into, Inputs vectors, Outputs& tangents) {
    return PushForward(context, into, f, sources, vectors, values, tangents);
  };
  return JacobiansByColumns(context, push, sources, values, jacobians);
}

Status JacobiansReverse(Context& context, Tape& tape, Inputs values, Inputs sources,
                        Outputs& jacobians) {
  UG_RETURN_IF_ERROR(RequireRealBasis("reverse", "outputs", values));
  // Outside a trace a user's rule may read the elements of its upstream gradient.
  const Basis how =
      context.trace() == nullptr && tape.HasUserRule() ? Basis::kOneByOne : Basis::kAtOnce;
  Emitter e(context);
  for (Tensor* value : values) {
    if (!HasDerivative(value)) {
      jacobians.resize(jacobians.size() + sources.size());
      continue;
    }
    const auto row = [&](Context& inner, Inputs vector, Outputs& gradients) -> Status {
      if (value->size() == 1) return tape.Gradient(inner, {value}, {}, sources, gradients);
      Emitter one(inner);
      const Expr seed = ReshapeLike({one, vector[0]}, {one, value});
      UG_RETURN_IF_ERROR(one.status());
      return tape.Gradient(inner, {value}, {seed.tensor()}, sources, gradients);
    };
    const Expr y(e, value);
    Outputs rows;
    if (tape.Tracks(*value) && value->size() != 0) {
      UG_RETURN_IF_ERROR(OverBasis(SizeOf(y), y.dtype(), how, row, rows));
    }
    for (size_t j = 0; j < sources.size(); ++j) {
      const Expr x(e, sources[j]), shape = BlockShape(y, x);
      jacobians.push_back(
          (rows.empty() ? Fill(shape, ScalarLike(x, 0)) : Reshape(Expr(e, rows[j]), shape)).ref());
    }
  }
  return e.status();
}

Status Jacobians(Context& context, Tape& tape, Inputs values, Inputs sources, Outputs& jacobians) {
  // A user's gradient rule need not have a transpose.
  const int64_t columns = ElementsOf(sources);
  const bool by_rows = columns == kUnknown || ElementsOf(values) <= columns || tape.HasUserRule();
  if (HoldsComplex(sources) || (by_rows && !HoldsComplex(values))) {
    return JacobiansReverse(context, tape, values, sources, jacobians);
  }
  Pushforward pushforward;
  UG_RETURN_IF_ERROR(pushforward.Record(context, tape, values, sources));
  const auto push = [&](Context& into, Inputs vectors, Outputs& tangents) {
    return pushforward.Apply(into, vectors, tangents);
  };
  const size_t first = jacobians.size();
  UG_RETURN_IF_ERROR(
      JacobiansByColumns(context, push, sources, {values.begin(), values.end()}, jacobians));
  // The dtype does not depend on the direction.
  Emitter e(context);
  for (size_t i = first; i < jacobians.size(); ++i) {
    const DType dtype = sources[(i - first) % sources.size()]->dtype();
    if (jacobians[i] && IsFloat(jacobians[i]->dtype()))
      jacobians[i] = Cast({e, jacobians[i]}, dtype).ref();
  }
  return e.status();
}

StatusOr<Closure> Linearized(Context& context, Tape& tape, Inputs values, Inputs sources) {
  Pushforward pushforward;
  UG_RETURN_IF_ERROR(pushforward.Record(context, tape, values, sources));
  const auto push = [&](Context& inner, Inputs vectors, Outputs& tangents) -> Status {
    UG_RETURN_IF_ERROR(pushforward.Apply(inner, vectors, tangents));
    Emitter e(inner);
    for (size_t k = 0; k < values.size(); ++k) {
      if (!tangents[k] && HasDerivative(values[k])) tangents[k] = ZerosLike({e, values[k]}).ref();
    }
    return e.status();
  };
  return TraceBody(context, "linearized", SpecsOf(sources), push);
}

}  // namespace ug
