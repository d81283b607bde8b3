// Diagonals and triangles of matrices. An offset counts diagonals upwards from the main one.

#include <algorithm>

#include "core/context/op_builder.h"
#include "core/ops/geometry/broadcasting.h"
#include "core/ops/geometry/vectors.h"

namespace ug {
namespace {

// Beyond this it makes no difference, and sums cannot overflow.
int64_t Offset(Expansion& e) {
  return std::clamp(e.op().Int("offset"), -kMaxElements, kMaxElements);
}

// For each row, the column at which it meets a diagonal.
Expr Crossings(const Expr& rows, int64_t offset) {
  Emitter& e = rows.emitter();
  return ExpandDims(Iota(rows) + e.Int(offset), e.Int(1));
}

Expr Diagonal(Expansion& e) {
  const Expr x = Permuted(e.input(0),
                          AxisOrder(e, e.input(0), {}, {e.op().Int("axis1"), e.op().Int("axis2")}));
  const Expr rows = SizeAt(x, -2), columns = SizeAt(x, -1), zero = e.Int(0);
  const Expr top = Maximum(e.Int(-Offset(e)), zero), left = Maximum(e.Int(Offset(e)), zero);
  const Expr steps = Iota(Maximum(Minimum(rows - top, columns - left), zero));
  const Expr flat = Reshape(x, Joined({Before(ShapeOf(x), Plus(RankOf(x), -2)), rows * columns}));
  return GatherV2(flat, (top + steps) * columns + left + steps, e.Int(-1));
}

Expr DiagonalMatrix(Expansion& e) {
  const Expr x = e.input(0), size = SizeAt(e, x, -1);
  Expr square =
      Select(Equal(Crossings(size, 0), Iota(size)), ExpandDims(x, e.Int(-2)), ScalarLike(x, 0));
  if (Offset(e) == 0) return square;
  const int64_t above = std::max<int64_t>(Offset(e), 0), below = above - Offset(e);
  const Expr batch = Fill(Vector({Plus(RankOf(x), -1), e.Int(2)}), e.Int(0));
  return Pad(square,
             Apply<"ConcatV2">({batch, e.Ints({below, above, above, below}, {2, 2}), e.Int(0)}));
}

Expr Triangle(Expansion& e, bool lower) {
  if (e.input(0).rank() == 0 || e.input(0).rank() == 1) {
    return e.Error("x is ", e.input(0).spec(), ", but must have two axes or more");
  }
  const Expr x = e.input(0), crossings = Crossings(SizeAt(x, -2), Offset(e)),
             columns = Iota(SizeAt(x, -1));
  return Select(lower ? Greater(columns, crossings) : Less(columns, crossings), ScalarLike(x, 0),
                x);
}

OpBuilder AtOffset(OpBuilder op, DTypeSet dtypes = kDense) {
  return op.Input("x", dtypes).Output("output").Attribute("offset", 0);
}

OpBuilder InPlane(OpBuilder op) { return op.Attribute("axis1", -2).Attribute("axis2", -1); }

}  // namespace

void AddDiagonalOps(OpList& ops) {
  InPlane(AtOffset(ops.Add(
              "Diagonal",
              "The diagonal `offset` above the main one of two axes. It becomes the last axis.")))
      .Composite(Diagonal);

  InPlane(AtOffset(ops.Add("MatrixTrace", "The sum of Diagonal."), kNumbers))
      .Composite([](Expansion& e) { return Sum(Diagonal(e), e.Int(-1)); });

  AtOffset(
      ops.Add("DiagonalMatrix",
              "Square matrices with the last axis of x on the diagonal `offset` above the main "
              "one, and zeros elsewhere."))
      .Composite(DiagonalMatrix);

  AtOffset(ops.Add("Tril", "Zeroes each matrix above the diagonal `offset` above the main one."))
      .Composite([](Expansion& e) { return Triangle(e, /*lower=*/true); });

  AtOffset(ops.Add("Triu", "Zeroes each matrix below the diagonal `offset` above the main one."))
      .Composite([](Expansion& e) { return Triangle(e, /*lower=*/false); });
}

}  // namespace ug
