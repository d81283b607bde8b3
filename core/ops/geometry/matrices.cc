#include "core/ops/geometry/matrices.h"

#include <algorithm>
#include <optional>

#include "core/ops/geometry/broadcasting.h"
#include "core/ops/geometry/sizes.h"
#include "core/ops/geometry/vectors.h"

namespace ug::linalg {
namespace {

Status CheckSquare(Inference& s) {
  UG_RETURN_IF_ERROR(CheckMatrices(s));
  if (Unify(s.shape(0)[-2], s.shape(0)[-1])) return OkStatus();
  return s.Error(s.name(0), " must hold square matrices, but is ", s.shape(0));
}

Expr Multiplied(const Expr& a, bool adjoint_a, const Expr& b, bool adjoint_b) {
  if (a.rank() == 2 && b.rank() == 2) {
    return Apply<"MatMul">({a, b}, {{"transpose_a", adjoint_a}, {"transpose_b", adjoint_b}});
  }
  return Apply<"BatchMatMulV2">({a, b}, {{"adj_x", adjoint_a}, {"adj_y", adjoint_b}});
}

// The part of axis -2 or -1 before or from position k.
Expr Cut(const Expr& a, int axis, const Expr& k, bool before) {
  if (before && a.shape()[axis] != kUnknown && k.Ints() == Dims{a.shape()[axis]}) return a;
  Emitter& e = a.emitter();
  const Expr zero = e.Int(0), at = Vector({zero, axis == -2 ? k : zero, axis == -1 ? k : zero});
  const int both = 0b110, other = axis == -2 ? 0b100 : 0b010;
  return Apply<"StridedSlice">({a, at, at, e.Ints({1, 1, 1})},
                               {{"ellipsis_mask", 1},
                                {"begin_mask", before ? both : other},
                                {"end_mask", before ? other : both}});
}

}  // namespace

OpBuilder OfMatrices(OpList& ops, const char* name, const char* summary, const char* input) {
  return ops.Add(name, summary).Input(input, kFloats);
}

OpBuilder OnStacks(OpBuilder op) {
  op.def().inputs.size() == 1 ? op.Stacked({2}) : op.Stacked({2, 2});
  return op.Reach([](Backward& /*b*/, int /*i*/) { return Expr(); });
}

Shape WithCore(const Shape& stack, DimSpan core) {
  return stack.ranked() ? Shape(Join(DimSpan(stack.dims()).first(stack.rank() - 2), core)) : stack;
}

int64_t DiagonalLength(const Shape& stack) { return std::min(stack[-2], stack[-1]); }

Status CheckMatrices(Inference& s) { return s.RequireRank(0, 2, kMaxRank); }

Status InferSquare(Inference& s) {
  UG_RETURN_IF_ERROR(CheckSquare(s));
  const int64_t n = std::max(s.shape(0)[-2], s.shape(0)[-1]);
  return s.Output(s.dtype(0), WithCore(s.shape(0), {n, n}));
}

Status InferLeastSquares(Inference& s) {
  for (const int i : {0, 1}) UG_RETURN_IF_ERROR(s.RequireRank(i, 2, kMaxRank));
  const Shape &a = s.shape(0), &b = s.shape(1);
  const std::optional<Shape> stack = Broadcast(WithCore(a, {1, 1}), WithCore(b, {1, 1}));
  if (stack && Unify(a[-2], b[-2])) return s.Output(s.dtype(0), WithCore(*stack, {a[-1], b[-1]}));
  return s.Error(stack ? "the numbers of rows differ: " : "batch axes do not broadcast: ",
                 s.name(0), " is ", a, ", ", s.name(1), " is ", b);
}

Status InferSolve(Inference& s) {
  UG_RETURN_IF_ERROR(CheckSquare(s));
  return InferLeastSquares(s);
}

bool Accepts(Expansion& e, ShapeRule rule) {
  InferredOutputs unused;
  Inference inference(e.op(), e.inputs(), unused);
  return e.Check(rule(inference));
}

bool NotTall(const Expr& a) { return a.shape()[-2] != kUnknown && a.shape()[-2] <= a.shape()[-1]; }
bool NotWide(const Expr& a) { return a.shape()[-1] != kUnknown && a.shape()[-1] <= a.shape()[-2]; }

Expr BatchSizes(const Expr& x, int core_rank) {
  return Before(ShapeOf(x), Plus(RankOf(x), -core_rank));
}

Expr DiagonalLength(const Expr& a) {
  const int64_t known = DiagonalLength(a.shape());
  return known != kUnknown ? a.emitter().Int(known) : Minimum(SizeAt(a, -2), SizeAt(a, -1));
}

Expr Adjoint(const Expr& a) {
  const Expr rank = RankOf(a);
  if (a.rank() < 2) return Transpose(a, Joined({Iota(rank - 2), rank - 1, rank - 2}));
  Dims order(a.rank());
  for (int i = 0; i < a.rank(); ++i) order[i] = i;
  std::swap(order[a.rank() - 2], order.back());
  return Transpose(a, a.emitter().Ints(order));
}

Expr Times(const Expr& a, const Expr& b) { return Multiplied(a, false, b, false); }
Expr AdjointTimes(const Expr& a, const Expr& b) { return Multiplied(a, true, b, false); }
Expr TimesAdjoint(const Expr& a, const Expr& b) { return Multiplied(a, false, b, true); }

Expr SolveLower(const Expr& l, const Expr& b, bool adjoint) {
  return Apply<"MatrixTriangularSolve">({l, b}, {{"adjoint", adjoint}});
}

Expr SolveUpper(const Expr& u, const Expr& b, bool adjoint) {
  return Apply<"MatrixTriangularSolve">({u, b}, {{"lower", false}, {"adjoint", adjoint}});
}

Expr AsRow(const Expr& x) { return ExpandDims(x, x.emitter().Int(-2)); }
Expr AsColumn(const Expr& x) { return ExpandDims(x, x.emitter().Int(-1)); }

Expr Extended(const Expr& x, const Expr& length, double value) {
  if (x.shape()[-1] != kUnknown && length.Ints() == Dims{x.shape()[-1]}) return x;
  return SideBySide(x,
                    Fill(Joined({BatchSizes(x, 1), length - SizeAt(x, -1)}), ScalarLike(x, value)));
}

Expr FirstRows(const Expr& a, const Expr& k) { return Cut(a, -2, k, /*before=*/true); }
Expr LaterRows(const Expr& a, const Expr& k) { return Cut(a, -2, k, /*before=*/false); }
Expr FirstColumns(const Expr& a, const Expr& k) { return Cut(a, -1, k, /*before=*/true); }
Expr LaterColumns(const Expr& a, const Expr& k) { return Cut(a, -1, k, /*before=*/false); }

Expr SideBySide(const Expr& left, const Expr& right) {
  return Apply<"ConcatV2">({left, right, left.emitter().Int(-1)});
}

Expr OneAboveOther(const Expr& top, const Expr& bottom) {
  return Apply<"ConcatV2">({top, bottom, top.emitter().Int(-2)});
}

Expr PermutedRows(const Expr& a, const Expr& order) {
  const auto gather = [](const Expr& rows, const Expr& indices) {
    return Apply<"GatherV2">({rows, indices, rows.emitter().Int(-2)},
                             {{"batch_dims", indices.rank() > 0 ? indices.rank() - 1 : -1}});
  };
  const bool alike = order.shape().known() && WithCore(a.shape(), {a.shape()[-2]}) == order.shape();
  if (alike || order.rank() == 1) return gather(a, order);
  const Expr batch = Apply<"BroadcastArgs">({BatchSizes(a, 2), BatchSizes(order, 1)});
  return gather(BroadcastTo(a, Joined({batch, SizeAt(a, -2), SizeAt(a, -1)})),
                BroadcastTo(order, Joined({batch, SizeAt(order, -1)})));
}

Expr RowIndices(const Expr& a) { return AsColumn(Iota(SizeAt(a, -2))); }
Expr ColumnIndices(const Expr& a) { return Iota(SizeAt(a, -1)); }
Expr OnDiagonal(const Expr& a) { return Equal(RowIndices(a), ColumnIndices(a)); }
Expr BelowDiagonal(const Expr& a) { return Greater(RowIndices(a), ColumnIndices(a)); }

Expr IdentityLike(const Expr& a) { return Cast(OnDiagonal(a), a.dtype()); }
Expr WithUnitDiagonal(const Expr& a) { return Select(OnDiagonal(a), ScalarLike(a, 1), a); }
Expr MirroredLower(const Expr& a) { return Select(BelowDiagonal(a), a, Adjoint(a)); }

Expr LowerGradient(const Expr& doubled) {
  return Apply<"Tril">({Select(OnDiagonal(doubled), 0.5 * doubled, doubled)});
}

}  // namespace ug::linalg
