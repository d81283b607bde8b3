// What the records of linear algebra share: shape rules and expressions for stacks of matrices,
// which are the last two axes of a tensor. Any size, and the rank, may be unknown.

#ifndef UNIGRAD_CORE_OPS_GEOMETRY_MATRICES_H_
#define UNIGRAD_CORE_OPS_GEOMETRY_MATRICES_H_

#include <cstdint>

#include "core/context/op_builder.h"

namespace ug::linalg {

// An op whose first input is a stack of matrices of floats.
OpBuilder OfMatrices(OpList& ops, const char* name, const char* summary,
                     const char* input = "input");
// Marks it as one on stacks, in which every element of an input may bear on every one of a result.
OpBuilder OnStacks(OpBuilder op);

// The shape of a stack with other axes in place of the last two.
Shape WithCore(const Shape& stack, DimSpan core);
// The smaller of the last two sizes.
int64_t DiagonalLength(const Shape& stack);

// Shape rules: one that only checks input 0, one for a result like it that must be square, and
// those for the x of matrix * x = rhs.
Status CheckMatrices(Inference& s);
Status InferSquare(Inference& s);
Status InferLeastSquares(Inference& s);
Status InferSolve(Inference& s);
// For a composite that has no shape rule: fails unless `rule` accepts what is known of its inputs.
bool Accepts(Expansion& e, ShapeRule rule);

// Whether it is known now that there are no more rows than columns, or no more columns than rows.
bool NotTall(const Expr& a);
bool NotWide(const Expr& a);

// The sizes of all but the last `core_rank` axes.
Expr BatchSizes(const Expr& x, int core_rank);
Expr DiagonalLength(const Expr& a);

Expr Adjoint(const Expr& a);
// a * b, a' * b and a * b'.
Expr Times(const Expr& a, const Expr& b);
Expr AdjointTimes(const Expr& a, const Expr& b);
Expr TimesAdjoint(const Expr& a, const Expr& b);
Expr SolveLower(const Expr& l, const Expr& b, bool adjoint = false);
Expr SolveUpper(const Expr& u, const Expr& b, bool adjoint = false);

// Vectors as matrices.
Expr AsRow(const Expr& x);
Expr AsColumn(const Expr& x);
// Vectors with `value` appended up to a length.
Expr Extended(const Expr& x, const Expr& length, double value);

// The rows or columns before position `k`, and those from there on.
Expr FirstRows(const Expr& a, const Expr& k);
Expr LaterRows(const Expr& a, const Expr& k);
Expr FirstColumns(const Expr& a, const Expr& k);
Expr LaterColumns(const Expr& a, const Expr& k);
Expr SideBySide(const Expr& left, const Expr& right);
Expr OneAboveOther(const Expr& top, const Expr& bottom);
// Row i of the result is row order[i] of `a`. The batch axes broadcast.
Expr PermutedRows(const Expr& a, const Expr& order);

// Each element's row and column, and masks of them. All broadcast to a matrix of `a`.
Expr RowIndices(const Expr& a);
Expr ColumnIndices(const Expr& a);
Expr OnDiagonal(const Expr& a);
Expr BelowDiagonal(const Expr& a);

Expr IdentityLike(const Expr& a);
Expr WithUnitDiagonal(const Expr& a);
// The symmetric matrix that has a's lower triangle.
Expr MirroredLower(const Expr& a);
// The gradient for a lower triangle that stands for a symmetric matrix, given the sum of that
// matrix's gradient and its transpose.
Expr LowerGradient(const Expr& doubled);

}  // namespace ug::linalg

#endif  // UNIGRAD_CORE_OPS_GEOMETRY_MATRICES_H_
