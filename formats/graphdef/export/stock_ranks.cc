#include "formats/graphdef/export/stock_ranks.h"

#include <algorithm>
#include <bit>

#include "core/context/algebra.h"
#include "core/context/inference.h"
#include "core/ops/geometry/broadcasting.h"
#include "core/ops/geometry/vectors.h"

namespace ug::graphdef {
namespace {

constexpr int kMostBroadcastRuns = 5;
constexpr int kMostIndexedAxes = 7;
constexpr int kMostAxes = 8;  // For strided slices and SelectV2.

constexpr DType kInt64 = DType::kInt64;

Expr Part(const Expr& vector, int first, int count) {
  return Slice(vector, vector.emitter().Ints({first}), vector.emitter().Ints({count}));
}
// x's sizes, after as many ones as make up `rank`.
Expr SizesAtRank(const Expr& x, int rank) {
  return Joined({x.emitter().Ints(Dims(rank - x.rank(), 1)), ShapeOf(x)});
}
// `x` as [outer, size, inner] around an axis.
Expr AroundAxis(const Expr& x, const Expr& axis) {
  const Expr next = Plus(axis, 1);
  return Reshape(x, Vector({Extent(x, x.emitter().Int(0), axis), Extent(x, axis, next),
                            Extent(x, next, RankOf(x))}));
}

// TensorFlow merges neighbouring axes along which the same operand is repeated. This bounds the
// number of runs that remain.
int BroadcastRuns(const Shape& a, const Shape& b) {
  if (a.size() == 1 || b.size() == 1) return 1;
  enum Repeated { kNeither, kFirst, kSecond, kEither };
  int runs = 0;
  Repeated previous = kEither;
  for (int back = 1; back <= std::max(a.rank(), b.rank()); ++back) {
    const int64_t first = back <= a.rank() ? a[-back] : 1;
    const int64_t second = back <= b.rank() ? b[-back] : 1;
    if (first == 1 && second == 1) continue;
    const Repeated here = first == 1                                ? kFirst
                          : second == 1                             ? kSecond
                          : first == kUnknown || second == kUnknown ? kEither
                                                                    : kNeither;
    if (here != previous || here == kEither) ++runs;
    previous = here;
  }
  return runs;
}

// The part of `x` that the op's inputs 1 to 3 and its masks select. Each entry slices the positions
// along its axis, and those are gathered.
Expr StrideEachAxis(Rewriting& e, Expr x) {
  const Op& op = e.op();
  int64_t length = kUnknown;
  for (const int i : {1, 2, 3}) length = std::max(length, e.input(i).shape()[0]);
  if (length == kUnknown) {
    return e.Fail(absl::UnimplementedError(
        Message(e.op().type(), ": TensorFlow slices at most ", kMostAxes,
                " axes, and the op can be rewritten only if the length of begin is known")));
  }
  const uint64_t ellipsis = op.Int("ellipsis_mask");
  const uint64_t new_axes = op.Int("new_axis_mask") & ~ellipsis;
  const int skipped =
      x.rank() - std::popcount(~(ellipsis | new_axes) & ((uint64_t{1} << length) - 1));
  for (int i = 0, axis = 0; i < length; ++i) {
    const auto bit = [&](Name mask) { return op.Int(mask) >> i & 1; };
    if (bit("ellipsis_mask") != 0) {
      axis += skipped;
    } else if (bit("new_axis_mask") != 0) {
      x = ExpandDims(x, e.Int(axis++));
    } else {
      const Expr places = Apply<"StridedSlice">({Iota(SizeAt(x, axis)), Part(e.input(1), i, 1),
                                                 Part(e.input(2), i, 1), Part(e.input(3), i, 1)},
                                                {{"begin_mask", bit("begin_mask")},
                                                 {"end_mask", bit("end_mask")},
                                                 {"shrink_axis_mask", bit("shrink_axis_mask")}});
      x = GatherV2(x, places, e.Int(axis));
      if (bit("shrink_axis_mask") == 0) ++axis;
    }
  }
  return Identity(x);
}

}  // namespace

TensorSpec Rewriting::Result() {
  InferredOutputs inferred;
  return Check(Infer(op(), inputs(), inferred)) ? inferred[0].spec : TensorSpec();
}

Expr BroadcastByTiling(Rewriting& e) {
  const Expr x = e.input(0), one = e.Int(1);
  const Shape shape = e.Result().shape;
  if (!shape.ranked() || !x.shape().ranked() ||
      BroadcastRuns(x.shape(), shape) <= kMostBroadcastRuns)
    return {};
  const Expr sizes = SizesAtRank(x, shape.rank()), wanted = Cast(e.input(1), kInt64);
  return Reshape(Apply<"Tile">({Reshape(x, sizes), Select(Equal(sizes, one), wanted, one)}),
                 wanted);
}

Expr FlatElementwise(Rewriting& e) {
  if (e.num_inputs() < 2) return {};
  const int rank = e.Result().shape.rank();
  // A selection, with its three operands, has a limit of its own.
  const bool fits = e.num_inputs() > 2 ? rank <= kMostAxes
                                       : BroadcastRuns(e.input(0).shape(), e.input(1).shape()) <=
                                             kMostBroadcastRuns;
  if (rank == kUnknown || fits) return {};
  Expr sizes = SizesAtRank(e.input(0), rank);
  for (int i = 1; i < e.num_inputs(); ++i) {
    sizes = Select(Equal(sizes, e.Int(1)), SizesAtRank(e.input(i), rank), sizes);
  }
  std::vector<Expr> operands;
  operands.reserve(e.num_inputs());
  for (int i = 0; i < e.num_inputs(); ++i) {
    operands.push_back(e.input(i).rank() == 0 ? e.input(i) : Flat(BroadcastTo(e.input(i), sizes)));
  }
  return Reshape(e.Apply(e.Unnamed(), OperandsOf(operands)), sizes);
}

Expr PadEachAxis(Rewriting& e) {
  Expr x = e.input(0);
  const Expr paddings = Cast(e.input(1), kInt64);
  const Expr value = e.num_inputs() > 2 ? e.input(2) : ScalarLike(x, 0);
  for (int axis = 0; axis < e.input(0).rank(); ++axis) {
    const Expr pair = GatherV2(paddings, e.Int(axis), e.Int(0));
    if (pair.Ints() == Dims{0, 0}) continue;
    Dims here(e.input(0).rank(), 0);
    here[axis] = 1;
    const Expr padded =
        Apply<"PadV2">({AroundAxis(x, e.Int(axis)), pair * e.Ints({0, 1, 0}, {3, 1}), value});
    x = Reshape(padded, ShapeOf(x) + e.Ints(here) * Sum(pair, e.Int(0)));
  }
  return Identity(x);
}

Expr ReverseEachAxis(Rewriting& e) {
  Expr x = e.input(0);
  const int rank = x.rank();
  const Expr axes = FloorMod(Cast(e.input(1), kInt64), e.Int(rank));
  for (int axis = 0; axis < rank; ++axis) {
    const Expr reversed = Apply<"Any">({Equal(axes, e.Int(axis)), e.Int(0)});
    const Expr size = SizeAt(x, axis), places = Iota(size);
    x = GatherV2(x, Select(reversed, size - 1 - places, places), e.Int(axis));
  }
  return x;
}

Expr SliceEachAxis(Rewriting& e) {
  Expr x = e.input(0);
  for (int axis = 0; axis < e.input(0).rank(); ++axis) {
    const Expr places = Apply<"Slice">(
        {Iota(SizeAt(x, axis)), Part(e.input(1), axis, 1), Part(e.input(2), axis, 1)});
    x = GatherV2(x, places, e.Int(axis));
  }
  return x;
}

Expr StridedSliceOfEachAxis(Rewriting& e) {
  return e.input(0).rank() > kMostAxes ? StrideEachAxis(e, e.input(0)) : Expr();
}

// Input 0 is the tensor to update, or the shape of one of zeros.
Expr UpdateByPositions(Rewriting& e) {
  if (e.Result().shape.rank() <= kMostAxes) return {};
  const Expr x = e.op().def().updates() ? e.input(0) : Fill(e.input(0), ScalarLike(e.input(4), 0));
  const Expr places = StrideEachAxis(e, Reshape(Iota(SizeOf(x)), ShapeOf(x)));
  const Expr values = Flat(BroadcastTo(e.input(4), ShapeOf(places)));
  return Reshape(Apply<"TensorScatterUpdate">({Flat(x), Reshape(places, e.Ints({-1, 1})), values}),
                 ShapeOf(x));
}

Expr ArgExtremeInThreeAxes(Rewriting& e) {
  const Expr x = e.input(0), axis = FrontAxis(x, e.input(1));
  const Expr found = e.Apply(e.Unnamed(), {AroundAxis(x, axis), e.Int(1)});
  const Expr others = Iota(e.Int(x.rank() - 1));
  return Reshape(found,
                 GatherV2(ShapeOf(x), Select(Less(others, axis), others, others + 1), e.Int(0)));
}

// TensorFlow wants from 1 to 7 numbers in an index vector, and to scatter, a list of such vectors.
// So the axes that they point along become one, and each vector a row's number.
Expr IndexRows(Rewriting& e) {
  const bool gathers = e.op().Is(OpKind::kCopy), creates = e.op().def().indices == 0;
  const Expr given = e.input(e.op().def().indices);
  const int64_t depth = given.rank() > 0 ? given.shape()[-1] : kUnknown;
  const bool lone = !gathers && given.rank() == 1;
  if (depth == kUnknown || (depth >= 1 && depth <= kMostIndexedAxes && !lone)) return {};

  const Expr x = creates ? Fill(e.input(2), ScalarLike(e.input(1), 0)) : e.input(0);
  const Expr indices = Cast(given, kInt64), last = e.Int(-1);
  const Expr bounds = Part(ShapeOf(x), 0, static_cast<int>(depth));
  const Expr row_shape = Part(ShapeOf(x), static_cast<int>(depth), -1);
  const Expr strides =
      Apply<"Cumprod">({bounds, e.Int(0)}, {{"exclusive", true}, {"reverse", true}});
  const Expr inside = LogicalAnd(Greater(indices, e.Int(-1)), Less(indices, bounds));
  const Expr rows = Select(Apply<"All">({inside, last}), Sum(indices * strides, last), e.Int(-1));
  const Expr matrix = Reshape(x, Joined({Extent(x, e.Int(0), e.Int(depth)), row_shape}));
  if (gathers) return GatherV2(matrix, rows, e.Int(0));
  const Expr count = SizeOf(rows);
  const Expr updates = Reshape(e.input(creates ? 1 : 2), Joined({count, row_shape}));
  const Op scatter(creates ? Def<"TensorScatterAdd">() : e.op().def());
  return Reshape(e.Apply(scatter, {matrix, Reshape(rows, Vector({count, e.Int(1)})), updates}),
                 ShapeOf(x));
}

}  // namespace ug::graphdef
