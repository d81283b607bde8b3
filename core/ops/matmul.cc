// Matrix products, single and batched.

#include "core/context/batching.h"
#include "core/context/complex.h"
#include "core/context/forward.h"
#include "core/context/op_builder.h"
#include "core/ops/batching/rules.h"
#include "core/ops/geometry/broadcasting.h"
#include "core/ops/geometry/vectors.h"

namespace ug {
namespace {

// Whether each operand's last two axes are swapped.
struct Transposes {
  bool a, b;
};

Transposes OfMatMul(const Op& op) { return {op.Bool("transpose_a"), op.Bool("transpose_b")}; }
Transposes OfBatch(const Op& op) { return {op.Bool("adj_x"), op.Bool("adj_y")}; }

Expr MatMul(const Expr& a, const Expr& b, Transposes t) {
  return Apply<"MatMul">({a, b}, {{"transpose_a", t.a}, {"transpose_b", t.b}});
}

Expr BatchMatMul(const Expr& a, const Expr& b, Transposes t) {
  return Apply<"BatchMatMulV2">({a, b}, {{"adj_x", t.a}, {"adj_y", t.b}});
}

// Declares the product, given the sizes of its batch axes.
Status OutputProduct(Inference& s, Transposes t, const Shape& batch) {
  const Shape &a = s.shape(0), &b = s.shape(1);
  if (!Unify(a[t.a ? -2 : -1], b[t.b ? -1 : -2])) {
    return s.Error("inner dimensions differ: ", s.name(0), " is ", a, t.a ? " transposed" : "",
                   ", ", s.name(1), " is ", b, t.b ? " transposed" : "");
  }
  if (!batch.ranked()) return s.Output(s.dtype(0), batch);
  Dims dims = batch.dims();
  dims.push_back(a[t.a ? -1 : -2]);
  dims.push_back(b[t.b ? -2 : -1]);
  return s.Output(s.dtype(0), std::move(dims));
}

Status InferMatMul(Inference& s) {
  UG_RETURN_IF_ERROR(s.RequireRank(0, 2));
  UG_RETURN_IF_ERROR(s.RequireRank(1, 2));
  return OutputProduct(s, OfMatMul(s.op()), Shape());
}

Shape BatchOf(const Shape& shape) {
  return shape.ranked() ? Shape(DimSpan(shape.dims()).first(shape.rank() - 2)) : shape;
}

Status InferBatchMatMul(Inference& s) {
  UG_RETURN_IF_ERROR(s.RequireRank(0, 2, kMaxRank));
  UG_RETURN_IF_ERROR(s.RequireRank(1, 2, kMaxRank));
  const std::optional<Shape> batch = Broadcast(BatchOf(s.shape(0)), BatchOf(s.shape(1)));
  if (!batch) {
    return s.Error("batch axes do not broadcast: x is ", s.shape(0), ", y is ", s.shape(1));
  }
  return OutputProduct(s, OfBatch(s.op()), *batch);
}

using Multiplier = Expr (*)(const Expr&, const Expr&, Transposes);

// For a * b with upstream gradient g, these are g * b' and a' * g, transposed as the operand is.
Expr LeftGradient(Multiplier product, const Expr& g, const Expr& b, Transposes t) {
  return t.a ? product(b, g, {t.b, true}) : product(g, b, {false, !t.b});
}

Expr RightGradient(Multiplier product, const Expr& g, const Expr& a, Transposes t) {
  return t.b ? product(g, a, {true, t.a}) : product(a, g, {!t.a, false});
}

Expr StackRows(const Expr& x) { return Reshape(x, x.emitter().Ints({-1, x.shape()[-1]})); }

// Of complex matrices the flags take adjoints, and so these two work on the conjugate of g.
Expr BatchLeftGradient(Backward& b) {
  const Expr g = Conjugate(b.upstream());
  return Conjugate(SumLike(LeftGradient(BatchMatMul, g, b.input(1), OfBatch(b.op())), b.input(0)));
}

Expr BatchRightGradient(Backward& b) {
  const Expr g = Conjugate(b.upstream()), x = b.input(0), y = b.input(1);
  const Transposes t = OfBatch(b.op());
  // A matrix that the whole batch shares gets one long product, not a sum of many short ones.
  if (y.rank() == 2 && !t.a && x.shape()[-1] > 0 && g.shape()[-1] > 0) {
    return Conjugate(
        RightGradient(IsComplex(g.dtype()) ? BatchMatMul : MatMul, StackRows(g), StackRows(x), t));
  }
  return Conjugate(SumLike(RightGradient(BatchMatMul, g, x, t), y));
}

// Following a constant's zeros takes a second product, which is too much for a model's weights.
bool MayBeMask(const Expr& constant) {
  constexpr int64_t kLargestMask = int64_t{64} * 64;
  const int64_t rows = constant.shape()[-2], columns = constant.shape()[-1];
  return rows <= 1 || columns <= 1 || rows * columns <= kLargestMask;
}

// An element of the product reaches a row of the first operand and a column of the second.
Expr ProductReach(Backward& b, int i, Transposes t) {
  const Expr x = b.input(i);
  if (!b.tracked(1 - i) && MayBeMask(b.input(1 - i))) {
    const auto gradient = i == 0 ? LeftGradient : RightGradient;
    const Expr counts =
        gradient(BatchMatMul, Indicator(b.ReachInFull()), Indicator(b.input(1 - i)), t);
    return SumLike(counts, x);
  }
  if (!b.reach()) return {};
  const Expr inner = b.Int((i == 0 ? !t.a : t.b) ? -1 : -2);
  const Expr lines = ExpandDims(Sum(b.reach(), b.Int(i == 0 ? -1 : -2)), inner);
  return Indicator(SumLike(lines, Sum(ZerosLike(x), inner, /*keep_dims=*/true)));
}

// A row of the first operand, or a column of the second, reaches that line of the product.
Expr TangentReach(Forward& f, int i, Transposes t) {
  const Expr other = f.input(1 - i);
  if (!f.tangent(1 - i) && MayBeMask(other) && MayHoldZero(other)) {
    const Expr reach = ReachOf(f.tangents()[i], f.input(i)), mask = Indicator(other);
    return i == 0 ? BatchMatMul(reach, mask, t) : BatchMatMul(mask, reach, t);
  }
  if (!f.reach(i)) return {};
  const Expr lines = Sum(f.reach(i), f.Int((i == 0 ? !t.a : t.b) ? -1 : -2));
  return BroadcastTo(ExpandDims(Indicator(lines), f.Int(i == 0 ? -1 : -2)), ShapeOf(f.output()));
}

template <Transposes (*kTransposes)(const Op&)>
void ProductTangent(Forward& f) {
  for (const int i : {0, 1}) {
    if (!f.tangent(i)) continue;
    f.Add(0, f.With(i, f.tangent(i)), [&] { return TangentReach(f, i, kTransposes(f.op())); });
  }
}

template <Transposes (*kTransposes)(const Op&)>
void BatchProduct(Batching& b) {
  const Transposes t = kTransposes(b.op());
  if (!IsComplex(b.input().dtype()) || !(t.a || t.b)) return BatchMatrixProduct(b, t.a, t.b);
  // The rule takes either op's flags for the other's, but only those of a batch conjugate.
  Expansion& e = b.Rewrite();
  const auto oriented = [&](int i, bool swapped) {
    if (!swapped) return e.input(i);
    const Expr x = Permuted(e.input(i), AxisOrder(e, e.input(i), {}, {-1, -2}));
    return b.op().Is("BatchMatMulV2") ? Conjugate(x) : x;
  };
  e.Output(BatchMatMul(oriented(0, t.a), oriented(1, t.b), {false, false}));
}

}  // namespace

void AddMatmulOps(OpList& ops) {
  ops.Add("MatMul", "The product of two matrices, either of which may be transposed first.")
      .Input("a", kNumbers)
      .Input("b", kNumbers)
      .Output("product")
      .Attribute("transpose_a", false)
      .Attribute("transpose_b", false)
      .Infer(InferMatMul)
      .Gradient(
          kInputs,
          [](Backward& b) {
            return LeftGradient(MatMul, b.upstream(), b.input(1), OfMatMul(b.op()));
          },
          [](Backward& b) {
            return RightGradient(MatMul, b.upstream(), b.input(0), OfMatMul(b.op()));
          })
      .Routes(Routing::kMultiplies)
      .Reach([](Backward& b, int i) { return ProductReach(b, i, OfMatMul(b.op())); })
      .BatchedBy(BatchProduct<OfMatMul>)
      .ForwardBy(ProductTangent<OfMatMul>);

  ops.Add("BatchMatMulV2",
          "Matrix products over the last two axes; the axes before them broadcast. `adj_x` and "
          "`adj_y` transpose the matrices first, and conjugate complex ones.")
      .Input("x", kNumbers)
      .Input("y", kNumbers)
      .Output("output")
      .Attribute("adj_x", false)
      .Attribute("adj_y", false)
      .Infer(InferBatchMatMul)
      .Gradient(kInputs, BatchLeftGradient, BatchRightGradient)
      .Routes(Routing::kMultiplies)
      .Reach([](Backward& b, int i) { return ProductReach(b, i, OfBatch(b.op())); })
      .BatchedBy(BatchProduct<OfBatch>)
      .ForwardBy(ProductTangent<OfBatch>);
}

}  // namespace ug
