#include "core/transforms/implicit.h"

#include <algorithm>
#include <cmath>

#include "core/graph/control_flow.h"
#include "core/ops/geometry/sizes.h"
#include "core/ops/geometry/vectors.h"
#include "core/transforms/bodies.h"
#include "core/transforms/forward/custom_tangents.h"
#include "core/transforms/forward/forward_mode.h"
#include "core/transforms/jacobians.h"
#include "core/transforms/reverse/custom_gradient.h"

namespace ug {
namespace {

using GraphPointer = Ref<const Graph>;

TensorPointers Concatenated(Inputs first, Inputs second) {
  TensorPointers both(first.begin(), first.end());
  both.insert(both.end(), second.begin(), second.end());
  return both;
}

Status RunGraphOn(Context& context, const Graph& graph, Inputs first, Inputs second,
                  Outputs& outputs) {
  const TensorPointers all = Concatenated(first, second);
  return ReplayNeeded(graph, context, {all.begin(), all.end()}, outputs);
}

// Replaces each null with zeros like its model.
Status FillInZeros(Context& context, Inputs likes, Outputs& tensors) {
  Emitter e(context);
  for (size_t i = 0; i < tensors.size(); ++i) {
    if (!tensors[i]) tensors[i] = ZerosLike({e, likes[i]}).ref();
  }
  return e.status();
}

Status Detached(Context& context, Inputs tensors, Outputs& constants) {
  Emitter e(context);
  for (Tensor* tensor : tensors) constants.push_back(StopGradient(Expr(e, tensor)).ref());
  return e.status();
}

Status CheckUnknowns(const char* user, Inputs unknowns) {
  if (unknowns.empty()) return InvalidArgument(user, ": there are no unknowns");
  for (size_t i = 0; i < unknowns.size(); ++i) {
    if (IsFloat(unknowns[i]->dtype())) continue;
    return InvalidArgument(user, ": unknown ", i, " is ", unknowns[i]->spec(), ", not of floats");
  }
  return OkStatus();
}

// `what` has to return tensors like the unknowns.
Status CheckLikeUnknowns(const char* user, const char* what, const Graph& graph, Inputs unknowns) {
  const TensorPointers results = graph.Tensors(graph.results);
  if (results.size() != unknowns.size()) {
    return InvalidArgument(user, ": ", what, " returns ", results.size(), " values for ",
                           unknowns.size(), " unknowns");
  }
  for (size_t i = 0; i < results.size(); ++i) {
    if (results[i] != nullptr && results[i]->dtype() == unknowns[i]->dtype() &&
        Unify(results[i]->shape(), unknowns[i]->shape())) {
      continue;
    }
    return InvalidArgument(user, ": ", what, " returns ",
                           results[i] != nullptr ? ToString(results[i]->spec()) : "NULL",
                           " for unknown ", i, ", which is ", unknowns[i]->spec());
  }
  return OkStatus();
}

// The derivative of a graph of (unknowns..., parameters...) at a point.
struct Linearization {
  // Either group of tangents may be empty, for zeros.
  Status Push(Context& context, Inputs of_unknowns, Inputs of_parameters, Outputs& tangents) const {
    const TensorPointers point = Concatenated(unknowns, parameters);
    TensorPointers vectors(point.size());
    std::ranges::copy(of_unknowns, vectors.begin());
    std::ranges::copy(of_parameters, vectors.begin() + unknowns.size());
    const auto run = [&](Context& inner, Inputs arguments, Outputs& results) {
      return RunGraphOn(inner, graph, arguments, {}, results);
    };
    Outputs values;
    UG_RETURN_IF_ERROR(PushForward(context, context, run, point, vectors, values, tangents));
    return FillInZeros(context, Borrow(values), tangents);
  }

  // The gradients of the unknowns, or else of the parameters.
  Status Pull(Context& context, Inputs seeds, bool to_unknowns, Outputs& gradients) const {
    const auto tape = New<Tape>(context, TapeOptions{.zero_gradients = to_unknowns});
    const Inputs given = to_unknowns ? unknowns : parameters;
    Outputs sources(given.begin(), given.end()), values;
    for (TensorRef& source : sources) {
      UG_RETURN_IF_ERROR(Refresh(context, source));
      if (HasTangents(source->dtype())) UG_RETURN_IF_ERROR(tape->Watch(*source));
    }
    const TensorPointers watched = Borrow(sources);
    UG_RETURN_IF_ERROR(RunGraphOn(*tape, graph, to_unknowns ? watched : unknowns,
                                  to_unknowns ? parameters : watched, values));
    return tape->Gradient(context, Borrow(values), seeds, watched, gradients);
  }

  const Graph& graph;
  Inputs unknowns;
  Inputs parameters;
};

// Gives tensors equal to `solution`, whose derivative by the parameters is that of `backward`.
Status WithDerivative(Context& context, const std::string& name,
                      const Ref<const Function>& backward, Inputs parameters, Inputs solution,
                      Outputs& outputs) {
  Outputs constants;
  UG_RETURN_IF_ERROR(Detached(context, solution, constants));
  const auto forward = [&](Context& /*inner*/, Inputs /*arguments*/, Outputs& results,
                           Ref<const Function>& rule) {
    results = constants;
    rule = backward;
    return OkStatus();
  };
  return CallWithCustomGradient(name, forward, Residuals::kNone, context, parameters, outputs);
}

Ref<Function> RuleFunction(const char* name, Function::Model model) {
  return New<Function>(name, Function::kVariadic, std::move(model), /*traces=*/false);
}

// The elements of all the tensors in one vector, and the way back.
Expr InOneVector(Emitter& e, Inputs tensors, DType dtype) {
  std::vector<Expr> parts;
  for (Tensor* tensor : tensors) parts.push_back(Cast(Flat({e, tensor}), dtype));
  if (parts.size() == 1) return parts[0];
  parts.push_back(e.Int(0));
  return Apply<"ConcatV2">(parts);
}

Outputs CutLike(const Expr& vector, Inputs likes) {
  Emitter& e = vector.emitter();
  Outputs parts;
  Expr start = e.Int(0);
  for (Tensor* tensor : likes) {
    const Expr like(e, tensor), part = Slice(vector, Vector({start}), Vector({SizeOf(like)}));
    parts.push_back(Cast(ReshapeLike(part, like), like.dtype()).ref());
    start = start + SizeOf(like);
  }
  return parts;
}

DType WidestOf(Inputs floats) {
  const auto is_double = [](const Tensor* x) { return x->dtype() == DType::kFloat64; };
  return std::ranges::any_of(floats, is_double) ? DType::kFloat64 : DType::kFloat32;
}

// The x with Jx = b, for the Jacobian J by the unknowns.
Status SolveDensely(Context& context, const Linearization& at, Inputs b, Outputs& x) {
  Emitter e(context);
  const DType dtype = WidestOf(at.unknowns);
  const auto flat = [&](Context& inner, Inputs vector, Outputs& results) -> Status {
    Emitter one(inner);
    const Outputs unknowns = CutLike({one, vector[0]}, at.unknowns);
    UG_RETURN_IF_ERROR(one.status());
    Outputs residuals;
    UG_RETURN_IF_ERROR(RunGraphOn(inner, at.graph, Borrow(unknowns), at.parameters, residuals));
    results.push_back(InOneVector(one, Borrow(residuals), dtype).ref());
    return one.status();
  };
  const Expr point = InOneVector(e, at.unknowns, dtype), side = InOneVector(e, b, dtype);
  UG_RETURN_IF_ERROR(e.status());
  Outputs jacobian;
  UG_RETURN_IF_ERROR(JacobiansForward(context, flat, {point.tensor()}, jacobian));
  const Expr matrix(e, jacobian[0]);
  const bool scalar = point.shape().size() == 1 && side.shape().size() == 1;
  x = CutLike(scalar ? side / Flat(matrix)
                     : Flat(Apply<"MatrixSolve">({matrix, ExpandDims(side, e.Int(1))})),
              at.unknowns);
  return e.status();
}

// With F(x, p) = 0, the tangent of x is -J^-1 (dF/dp) dp. The parameters are those of the residual,
// and then those of the solver.
struct RootTangent {
  Status operator()(Context& context, Inputs given, Outputs& tangents) const {
    const size_t count = (given.size() - num_unknowns) / 2;
    const size_t own = residual->parameters.size() - num_unknowns;
    const Linearization at{*residual, given.subspan(count, num_unknowns), given.first(own)};
    Outputs b;
    UG_RETURN_IF_ERROR(at.Push(context, {}, given.last(count).first(own), b));
    UG_RETURN_IF_ERROR(solver ? RunGraphOn(context, *solver, Concatenated(at.unknowns, Borrow(b)),
                                           given.subspan(own, count - own), tangents)
                              : SolveDensely(context, at, Borrow(b), tangents));
    Emitter e(context);
    for (TensorRef& tangent : tangents) tangent = (-Expr(e, tangent)).ref();
    return e.status();
  }

  GraphPointer residual;
  GraphPointer solver;
  size_t num_unknowns;
};

Status CheckResiduals(const Graph& residual, Inputs unknowns) {
  int64_t equations = 0, count = 0;
  for (const Tensor* result : residual.Tensors(residual.results)) {
    if (result == nullptr || !IsFloat(result->dtype())) {
      return InvalidArgument("ImplicitRoot: a residual is ",
                             result != nullptr ? ToString(result->spec()) : "NULL",
                             ", not of floats");
    }
    equations = AddSizes(equations, result->shape().size());
  }
  for (const Tensor* unknown : unknowns) count = AddSizes(count, unknown->shape().size());
  if (Unify(equations, count) && !residual.results.empty()) return OkStatus();
  return InvalidArgument("ImplicitRoot: there are ", equations, " residuals for ", count,
                         " unknowns");
}

// A derivative has no scale of its own, so only its relative change counts.
enum class Scale { kAtLeastOne, kAny };

// Whether the step from `before` to `after` is over the tolerance. It is not once there is a NaN.
Expr MovesOn(Emitter& e, Inputs before, Inputs after, double tolerance, Scale scale) {
  const DType dtype = WidestOf(after);
  const Expr x = InOneVector(e, after, dtype), axis = e.Int(0);
  const Expr moved = Apply<"Max">({Abs(x - InOneVector(e, before, dtype)), axis});
  const Expr size =
      Maximum(Apply<"Max">({Abs(x), axis}), e.Scalar(scale == Scale::kAny ? 0 : 1, dtype));
  return Greater(moved, tolerance * size);
}

// The variables of the loop are the unknowns, whether to go on, and the number of steps.
Status Iterate(Context& context, const Graph& step, Inputs initial, Inputs parameters,
               const Convergence& convergence, Scale scale, Outputs& solution) {
  const size_t n = initial.size();
  const auto test = [&](Context& inner, Inputs variables, Outputs& results) {
    Emitter e(inner);
    const Expr allowed = Less(Expr(e, variables[n + 1]), e.Int(convergence.max_steps));
    results.push_back(LogicalAnd(Expr(e, variables[n]), allowed).ref());
    return e.status();
  };
  const auto body = [&](Context& inner, Inputs variables, Outputs& results) -> Status {
    UG_RETURN_IF_ERROR(RunGraphOn(inner, step, variables.first(n), parameters, results));
    Emitter e(inner);
    results.push_back(
        MovesOn(e, variables.first(n), Borrow(results), convergence.tolerance, scale).ref());
    results.push_back((Expr(e, variables[n + 1]) + 1).ref());
    return e.status();
  };
  Emitter e(context);
  const Expr go_on = e.Scalar(1, DType::kBool), steps = e.Int(0);
  UG_RETURN_IF_ERROR(EmitWhile(context, test, body,
                               Concatenated(initial, {go_on.tensor(), steps.tensor()}), solution));
  const Expr all = InOneVector(e, Borrow(absl::MakeSpan(solution).first(n)), WidestOf(initial));
  const Expr converged =
      LogicalAnd(LogicalNot(Expr(e, solution[n])), Apply<"All">({IsFinite(all), e.Int(0)}));
  solution.resize(n);
  for (TensorRef& x : solution) x = Select(converged, Expr(e, x), e.Scalar(NAN, x->dtype())).ref();
  return e.status();
}

Status FixedPointOf(Context& context, Body step, Inputs initial, const Convergence& convergence,
                    Scale scale, Outputs& outputs);

// With x = f(x, p), the tangent is the fixed point of v = (df/dx) v + (df/dp) dp. For an upstream
// gradient u, that of p is (df/dp)' w, where w = (df/dx)' w + u.
struct FixedPointRule {
  Status operator()(Context& context, Inputs given, Outputs& results) const {
    const size_t n = step->results.size(), count = step->parameters.size() - n;
    const Linearization at{*step, given.subspan(count, n), given.first(count)};
    const Inputs vectors = given.subspan(count + n);
    Outputs offset;
    if (for_tangents) {
      UG_RETURN_IF_ERROR(at.Push(context, {}, vectors, offset));
    } else {
      offset = Outputs(vectors.begin(), vectors.end());
    }
    const auto linear = [&](Context& inner, Inputs v, Outputs& next) -> Status {
      UG_RETURN_IF_ERROR(for_tangents ? at.Push(inner, v, {}, next)
                                      : at.Pull(inner, v, true, next));
      Emitter e(inner);
      for (size_t i = 0; i < n; ++i) next[i] = (Expr(e, next[i]) + Expr(e, offset[i])).ref();
      return e.status();
    };
    Outputs limit;
    UG_RETURN_IF_ERROR(FixedPointOf(context, linear, Borrow(offset), convergence, Scale::kAny,
                                    for_tangents ? results : limit));
    return for_tangents ? OkStatus() : at.Pull(context, Borrow(limit), false, results);
  }

  GraphPointer step;
  Convergence convergence;
  bool for_tangents;
};

Status FixedPointOf(Context& context, Body step, Inputs initial, const Convergence& convergence,
                    Scale scale, Outputs& outputs) {
  UG_ASSIGN_OR_RETURN(const Closure closure, TraceBody(context, "step", SpecsOf(initial), step));
  UG_RETURN_IF_ERROR(CheckLikeUnknowns("FixedPoint", "the step", *closure.graph, initial));
  const TensorPointers parameters = Borrow(closure.captures);
  Outputs start, constants, solution;
  UG_RETURN_IF_ERROR(Detached(context, initial, start));
  UG_RETURN_IF_ERROR(Detached(context, parameters, constants));
  UG_RETURN_IF_ERROR(Iterate(context, *closure.graph, Borrow(start), Borrow(constants), convergence,
                             scale, solution));
  const Ref<Function> backward =
      RuleFunction("fixed_point_gradient", FixedPointRule{closure.graph, convergence, false});
  backward->set_tangent_rule(
      RuleFunction("fixed_point_tangent", FixedPointRule{closure.graph, convergence, true}));
  return WithDerivative(context, "fixed_point", backward, parameters, Borrow(solution), outputs);
}

}  // namespace

Status ImplicitRoot(Context& context, Body residual, const Body* linear_solver, Inputs solution,
                    Outputs& outputs) {
  UG_RETURN_IF_ERROR(CheckUnknowns("ImplicitRoot", solution));
  UG_ASSIGN_OR_RETURN(const Closure equation,
                      TraceBody(context, "residual", SpecsOf(solution), residual));
  const Graph& graph = *equation.graph;
  UG_RETURN_IF_ERROR(CheckResiduals(graph, solution));
  Closure solver;
  if (linear_solver != nullptr) {
    const TensorPointers likes = Concatenated(solution, graph.Tensors(graph.results));
    UG_ASSIGN_OR_RETURN(solver,
                        TraceBody(context, "linear_solver", SpecsOf(likes), *linear_solver));
    UG_RETURN_IF_ERROR(
        CheckLikeUnknowns("ImplicitRoot", "the linear solver", *solver.graph, solution));
  }
  const Ref<const Function> backward = BackwardFor(
      RuleFunction("root_tangent", RootTangent{equation.graph, solver.graph, solution.size()}),
      static_cast<int>(solution.size()));
  return WithDerivative(context, "root", backward, WithCaptures(Borrow(equation.captures), solver),
                        solution, outputs);
}

Status FixedPoint(Context& context, Body step, Inputs initial, const Convergence& convergence,
                  Outputs& outputs) {
  UG_RETURN_IF_ERROR(CheckUnknowns("FixedPoint", initial));
  if (!std::isfinite(convergence.tolerance) || convergence.tolerance < 0 ||
      convergence.max_steps < 1) {
    return InvalidArgument("FixedPoint: the tolerance is ", convergence.tolerance,
                           " and max_steps is ", convergence.max_steps,
                           ", but they must be at least 0 and 1");
  }
  Convergence limits = convergence;
  for (const Tensor* x : initial) {
    if (convergence.tolerance > 0) break;
    // A hundred rounding errors of a 16-bit float would be most of it.
    const double epsilon = InfoOf(x->dtype()).epsilon();
    limits.tolerance = std::max(limits.tolerance, std::min(100 * epsilon, std::sqrt(epsilon) / 4));
  }
  return FixedPointOf(context, step, initial, limits, Scale::kAtLeastOne, outputs);
}

}  // namespace ug
