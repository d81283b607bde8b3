#include "formats/onnx/import/axes.h"

#include <algorithm>

#include "core/graph/control_flow.h"

namespace ug::onnx::reader {
namespace {

TensorPointers TensorsOf(const Exprs& exprs) {
  TensorPointers tensors;
  for (const Expr& expr : exprs) tensors.push_back(expr.tensor());
  return tensors;
}

Exprs ExprsOf(Emitter& e, Inputs tensors) {
  Exprs exprs;
  for (Tensor* tensor : tensors) exprs.emplace_back(e, TensorRef(tensor));
  return exprs;
}

auto BodyOf(Step step) {
  return [step](Context& context, Inputs arguments, Outputs& results) {
    Emitter e(context);
    for (const Expr& result : step(e, ExprsOf(e, arguments))) results.push_back(result.ref());
    return e.status();
  };
}

// Runs `emit`, unless the operands that it would get are those of a failure.
Exprs ResultsOf(Translation& t, Emitter& e, absl::FunctionRef<Status(Outputs&)> emit) {
  Outputs outputs;
  if (!e.ok() || !e.Check(emit(outputs))) t.End(e.status());
  return ExprsOf(e, Borrow(outputs));
}

}  // namespace

Dims AxesIn(int begin, int end) {
  Dims axes;
  for (int axis = begin; axis < end; ++axis) axes.push_back(axis);
  return axes;
}

Expr AsIndex(const Expr& x) { return Cast(x, DType::kInt64); }

Expr Wrapped(const Expr& indices, const Expr& size) {
  const Expr index = AsIndex(indices);
  return Select(Below(index, 0), index + size, index);
}

Expr Clamp(const Expr& x, const Expr& low, const Expr& high) {
  return Minimum(Maximum(x, low), high);
}

Expr Clamp(const Expr& x, double low, double high) {
  return Clamp(x, ScalarLike(x, low), ScalarLike(x, high));
}

Expr Shaped(const Expr& x, const Exprs& sizes) {
  return Reshape(x, sizes.empty() ? x.emitter().Ints({}) : Vector(sizes));
}

Expr ProductOf(Emitter& e, absl::Span<const Expr> sizes) {
  Expr product;
  for (const Expr& size : sizes) product = product ? product * size : size;
  return product ? product : e.Int(1);
}

Expr Trailed(Expr x, int count) {
  for (int i = 0; i < count; ++i) x = ExpandDims(x, x.emitter().Int(-1));
  return x;
}

Expr Concat(Exprs parts, int64_t axis) {
  if (parts.size() == 1) return parts[0];
  parts.push_back(parts[0].emitter().Int(axis));
  return Apply<"ConcatV2">(parts);
}

Expr Stack(const Exprs& parts, int64_t axis) { return Apply<"Pack">(parts, {{"axis", axis}}); }

Expr Part(const Expr& x, int axis, const Expr& begin, const Expr& end, int64_t step) {
  Emitter& e = x.emitter();
  // From the end, an ellipsis comes first.
  const int at = axis < 0 ? 1 : axis, count = axis < 0 ? 1 - axis : axis + 1;
  Exprs begins(count, e.Int(0)), ends = begins;
  Dims steps(count, 1);
  begins[at] = begin;
  ends[at] = end;
  steps[at] = step;
  const int64_t open = ((int64_t{1} << count) - 1) ^ (int64_t{1} << at);
  return Apply<"StridedSlice">(
      {x, Vector(begins), Vector(ends), e.Ints(steps)},
      {{"begin_mask", open}, {"end_mask", open}, {"ellipsis_mask", axis < 0 ? 1 : 0}});
}

Expr Part(const Expr& x, int axis, int64_t begin, int64_t end, int64_t step) {
  return Part(x, axis, x.emitter().Int(begin), x.emitter().Int(end), step);
}

Expr At(const Expr& x, int axis, int64_t index) {
  return Apply<"Squeeze">({Part(x, axis, index, index + 1)}, {{"squeeze_dims", Dims{axis}}});
}

Exprs SplitEqually(const Expr& x, int axis, int count) {
  return ApplyN<"Split">(count, {x.emitter().Int(axis, DType::kInt32), x}, {{"num_split", count}});
}

Expr PadWith(const Expr& x, const Dims& pairs, const Expr& value) {
  if (std::ranges::count(pairs, 0) == pairs.size()) return x;
  return Apply<"PadV2">({x, x.emitter().Ints(pairs, {std::ssize(pairs) / 2, 2}), value});
}

Expr Reordered(const Expr& x, DimSpan order) { return Transpose(x, x.emitter().Ints(order)); }

Expr Moved(Translation& t, const Expr& x, int64_t from, int64_t to) {
  if (from == to) return x;
  if (!x.shape().ranked()) {
    const Expr rank = RankOf(x), axes = Iota(rank);
    const Expr source = Wrapped(t.Int(from), rank), target = Wrapped(t.Int(to), rank);
    const Expr others = axes - AsIndex(Greater(axes, target));
    return Transpose(
        x, Select(Equal(axes, target), source, others + AsIndex(GreaterEqual(others, source))));
  }
  const int source = t.Axis(from, x), target = t.Axis(to, x);
  Dims order = AxesIn(0, x.rank());
  order.erase(order.begin() + source);
  order.insert(order.begin() + target, source);
  return source == target ? x : Reordered(x, order);
}

Expr Times(const Expr& a, const Expr& b, bool transpose_b) {
  if (a.rank() == 2 && b.rank() == 2)
    return Apply<"MatMul">({a, b}, {{"transpose_b", transpose_b}});
  return Apply<"BatchMatMulV2">({a, b}, {{"adj_y", transpose_b}});
}

Exprs ScanOver(Translation& t, const Exprs& carries, const Exprs& sequences, Step step) {
  TensorPointers inputs = TensorsOf(carries);
  for (const Expr& sequence : sequences) inputs.push_back(sequence.tensor());
  Emitter& e = sequences[0].emitter();
  return ResultsOf(t, e, [&](Outputs& outputs) {
    return Scan(e.context(), BodyOf(step), inputs, static_cast<int>(carries.size()), {}, outputs);
  });
}

Exprs LoopWhile(Translation& t, const Exprs& variables, Step condition, Step step) {
  return ResultsOf(t, t, [&](Outputs& outputs) {
    return While(t.context(), BodyOf(condition), BodyOf(step), TensorsOf(variables), {}, outputs);
  });
}

Exprs Branch(Translation& t, const Expr& condition, Step yes, Step no) {
  return ResultsOf(t, t, [&](Outputs& outputs) {
    return If(t.context(), *condition.tensor(), BodyOf(yes), BodyOf(no), {}, outputs);
  });
}

std::vector<TensorSpec> Rehearse(Translation& t, const std::vector<TensorSpec>& arguments,
                                 Step step) {
  if (!t.ok()) t.End(t.status());
  const StatusOr<OpenTrace> trace = BeginTrace(t.context(), "rehearsal", arguments, BodyOf(step));
  if (!trace.ok()) t.End(trace.status());
  return SpecsOf(Borrow(trace->results));
}

}  // namespace ug::onnx::reader
