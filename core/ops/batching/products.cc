// Batching matrix products, solvers, convolution and pooling.

#include <algorithm>
#include <array>

#include "core/context/complex.h"
#include "core/ops/batching/operands.h"
#include "core/ops/batching/rules.h"
#include "core/ops/geometry/sizes.h"
#include "core/ops/geometry/window.h"

namespace ug {
namespace {

Expr AsStackOf(Batching& b, const Expr& x, DimSpan example) {
  return Reshape(x, b.batch().InFront(b.Ints(example)));
}

// The stacked matrices of input i, with their rows running along the inner axis of the product.
Expr InnerAxisLast(Batching& b, int i, bool is_last) {
  const int rank = b.rank(i);
  if (is_last || b.shape(i)[-1] == 1 || b.shape(i)[-2] == 1) return b.input(i);
  return MovedAxis(b.input(i), rank + 1, rank - 1, rank);
}

// Input i is batched and the other is one matrix, so the examples become more rows of one product.
void FoldIntoRows(Batching& b, int i, std::array<bool, 2> inner_last) {
  const int64_t inner = b.shape(i)[inner_last[i] ? -1 : -2];
  const Expr matrix = b.input(1 - i);
  Expr rows;
  if (b.operands()[i].basis && b.shape(i).size() == inner) {
    rows = inner_last[1 - i] ? Transpose(matrix, b.Ints({1, 0})) : matrix;
  } else {
    const Expr left = Reshape(InnerAxisLast(b, i, inner_last[i]), b.Ints({-1, inner}));
    rows = Apply<"MatMul">({left, matrix}, {{"transpose_b", inner_last[1 - i]}});
  }
  Dims sizes = b.output_shape().dims();
  const int rank = static_cast<int>(sizes.size());
  if (i == 0 || sizes[rank - 1] == 1 || sizes[rank - 2] == 1) {
    return b.Output(AsStackOf(b, rows, sizes));
  }
  std::swap(sizes[rank - 1], sizes[rank - 2]);
  b.Output(MovedAxis(AsStackOf(b, rows, sizes), rank + 1, rank - 1, rank));
}

// Input i, whose matrices are vectors, as `rows` by `columns` ones that broadcast as its own do.
Expr Reoriented(Batching& b, int i, int64_t rows, int64_t columns) {
  const int added = b.batched(i) ? b.output_shape().rank() - b.rank(i) : 0;
  const Dims sizes =
      Join(Dims(added, 1), DimSpan(b.shape(i).dims()).first(b.rank(i) - 2), {rows, columns});
  return b.batched(i) ? AsStackOf(b, b.input(i), sizes) : Reshape(b.input(i), b.Ints(sizes));
}

// Makes the batch the outer part of one axis of an example.
class Merger {
 public:
  Merger(Batching& b, int axis) : b_(b), axis_(axis) {}

  Expr Sizes(const Shape& example) const {
    Dims sizes = example.dims();
    sizes[axis_] *= b_.batch().known_size();
    return b_.Ints(sizes);
  }

  Expr Merge(int i) const {
    return Reshape(MovedAxis(b_.Stacked(i), b_.rank(i) + 1, 0, axis_), Sizes(b_.shape(i)));
  }

  Expr Split(const Expr& merged, const Shape& example) const {
    Dims sizes = example.dims();
    sizes.insert(sizes.begin() + axis_, b_.batch().known_size());
    return MovedAxis(Reshape(merged, b_.Ints(sizes)), example.rank() + 1, axis_, 0);
  }

 private:
  Batching& b_;
  const int axis_;
};

bool CanMerge(const Batching& b) { return b.IsPlain() && b.batch().known_size() > 0; }

}  // namespace

void BatchMatrixProduct(Batching& b, bool transpose_a, bool transpose_b) {
  // The flags of BatchMatMulV2 conjugate complex numbers, and those of MatMul do not.
  const bool adjoints = b.op().Is("BatchMatMulV2");
  if (b.IsPlain() && !(adjoints && IsComplex(b.input().dtype()) && (transpose_a || transpose_b))) {
    const int64_t rows = b.output_shape()[-2], columns = b.output_shape()[-1];
    const int64_t inner = b.shape(0)[transpose_a ? -2 : -1];
    // Outer and inner products are elementwise work, which fuses with the ops around it.
    if (inner == 1) return b.Output(Reoriented(b, 0, rows, 1) * Reoriented(b, 1, 1, columns));
    for (const int i : {0, 1}) {
      if (!b.batched(1 - i) && b.rank(1 - i) == 2) {
        return FoldIntoRows(b, i, {!transpose_a, transpose_b});
      }
    }
    if (rows == 1 && columns == 1 && !kNarrow.contains(b.input().dtype())) {
      const Expr terms = Reoriented(b, 0, 1, inner) * Reoriented(b, 1, 1, inner);
      return b.Output(Sum(terms, b.Int(-1), /*keep_dims=*/true));
    }
  }
  const int rank = std::max(b.rank(0), b.rank(1));
  const auto operand = [&](int i, bool transposed) {
    return transposed && !adjoints ? Conjugate(b.Aligned(i, rank)) : b.Aligned(i, rank);
  };
  b.Run(Op(Def<"BatchMatMulV2">(), {{"adj_x", transpose_a}, {"adj_y", transpose_b}}),
        {operand(0, transpose_a), operand(1, transpose_b)});
}

// With one matrix for all, the examples are more columns, and it is factorised once.
void BatchSolve(Batching& b) {
  if (!b.batched(0) && b.rank(0) == 2 && CanMerge(b)) {
    const Merger merger(b, b.rank(1) - 1);
    return b.Output(merger.Split(b.Apply(b.op(), {b.input(0), merger.Merge(1)}), b.output_shape()));
  }
  const int rank = std::max(b.rank(0), b.rank(1));
  b.Run(b.op(), {b.Aligned(0, rank), b.Aligned(1, rank)});
}

// With one filter for all, the examples are more images. Otherwise each is a group of channels.
void BatchConvolution(Batching& b) {
  if (!CanMerge(b) || b.batched(2)) return b.Decline();
  const ConvolutionPart computed = ComputedPart(b.op());
  const auto operand = [&](ConvolutionPart part) { return part - (part > computed ? 1 : 0); };
  const auto shape = [&](ConvolutionPart part) {
    return part == computed ? b.output_shape() : b.shape(operand(part));
  };
  const auto shared = [&](ConvolutionPart part) {
    return part != computed && !b.batched(operand(part));
  };
  const Merger merger(b, shared(kFilterPart) ? 0 : b.rank(0) - 1);
  const bool one_group = shape(kInputPart)[-1] == shape(kFilterPart)[-2];
  ConvolutionParts parts;
  for (const ConvolutionPart part : {kInputPart, kFilterPart, kOutputPart}) {
    const bool stays = shared(part) && (part == kFilterPart || (part == kInputPart && one_group));
    parts[part] = part == computed ? merger.Sizes(shape(part))
                  : stays          ? b.input(operand(part))
                                   : merger.Merge(operand(part));
  }
  b.Output(merger.Split(Convolve(b.op(), computed, parts), b.output_shape()));
}

void BatchIntoFirstAxis(Batching& b) {
  if (!CanMerge(b)) return b.Decline();
  const Merger merger(b, 0);
  std::vector<Expr> inputs(b.num_inputs());
  for (int i = 0; i < b.num_inputs(); ++i) inputs[i] = merger.Merge(i);
  const int count = static_cast<int>(b.inferred().size());
  const std::vector<Expr> outputs = b.ApplyN(b.op(), OperandsOf(inputs), count);
  for (int k = 0; k < count; ++k) b.Output(merger.Split(outputs[k], b.output_shape(k)));
}

void BatchAveragePool(Batching& b) {
  if (!CanMerge(b) || b.batched(0)) return b.Decline();
  const Merger merger(b, 0);
  const Expr images = merger.Sizes(b.op().Bool("transpose") ? b.output_shape() : b.shape(1));
  b.Output(merger.Split(b.Apply(b.op(), {images, merger.Merge(1)}), b.output_shape()));
}

}  // namespace ug
