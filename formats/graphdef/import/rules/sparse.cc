// The ops on sparse tensors that embeddings and decoders use. A sparse tensor is three dense ones:
// a row of indices for each element, the values, and the shape.

#include "core/ops/geometry/broadcasting.h"
#include "core/ops/geometry/vectors.h"
#include "formats/graphdef/import/translation.h"

namespace ug::graphdef {
namespace {

Expr IndicesAlong(const Expr& indices, int axis) {
  return GatherV2(indices, indices.emitter().Int(axis), indices.emitter().Int(1));
}

Expr NotNegative(Translation& t, const Expr& x, const char* name) {
  return t.Require(x, Above(x, -1), Message(name, " must not be negative, but is"), {x});
}

// The indices may come in any order. Of those that repeat, the last wins.
Expr SparseToDense(Translation& t) {
  const Expr shape = t.input(1), count = Element(Joined({ShapeOf(t.input(0)), t.Int(1)}), 0);
  const Expr indices = Reshape(t.input(0), Vector({count, SizeOf(shape)}));
  return Apply<"TensorScatterUpdate">(
      {Fill(shape, t.input(3)), indices, BroadcastTo(t.input(2), Vector({count}))});
}

enum class Divisor { kOne, kCount, kRootOfCount };

// A fourth input is the number of segments.
template <Divisor kDivisor>
Expr SparseSegments(Translation& t) {
  const auto sums = [&](const Expr& rows) {
    if (t.num_inputs() < 4) return Apply<"SegmentSum">({rows, t.input(2)});
    return UnsortedSegmentSum(rows, NotNegative(t, t.input(2), "segment_ids"), t.input(3));
  };
  Expr totals = sums(GatherV2(t.input(0), t.input(1), t.Int(0)));
  if (kDivisor == Divisor::kOne) return totals;
  const Expr ones = OnesLike(t.input(2));
  const Expr counts = Cast(Maximum(sums(ones), ScalarLike(ones, 1)), totals.dtype());
  return totals / AlignAt(kDivisor == Divisor::kCount ? counts : Sqrt(counts), totals, 0);
}

Expr SparseTimesDense(Translation& t) {
  const int across = t.IntAttr("adjoint_a", 0) != 0 ? 0 : 1;
  const bool adjoint_b = t.IntAttr("adjoint_b", 0) != 0;
  const Expr indices = NotNegative(t, t.input(0), "a_indices");
  const Expr b = adjoint_b ? Apply<"ConjugateTranspose">({t.input(3), t.Ints({1, 0})}) : t.input(3);
  const Expr inner = Element(t.input(2), across), height = Element(ShapeOf(b), 0);
  const Expr rows =
      GatherV2(t.Require(b, Equal(inner, height), "the inner sizes differ:", {inner, height}),
               IndicesAlong(indices, across), t.Int(0));
  const Expr values =
      across == 0 && IsComplex(b.dtype()) ? Apply<"Conj">({t.input(1)}) : t.input(1);
  return UnsortedSegmentSum(ExpandDims(values, t.Int(1)) * rows, IndicesAlong(indices, 1 - across),
                            Element(t.input(2), 1 - across));
}

Expr StridesOf(const Expr& shape) {
  return Apply<"Cumprod">({shape, shape.emitter().Int(0)},
                          {{"exclusive", true}, {"reverse", true}});
}

// A row of indices into `shape` for each of a vector of flat positions.
Expr Unravelled(const Expr& positions, const Expr& shape) {
  return FloorMod(ExpandDims(positions, positions.emitter().Int(-1)) / StridesOf(shape), shape);
}

void SparseReshape(Translation& t) {
  const Expr old = t.input(1), wanted = t.input(2), zero = t.Int(0), one = t.Int(1);
  const Expr size = Apply<"Prod">({old, zero}), open = Equal(wanted, t.Int(-1));
  const Expr rest = Apply<"Prod">({Select(open, one, wanted), zero});
  Expr shape = Select(open, size / Maximum(rest, one), wanted);
  shape = t.Require(shape, LogicalAnd(Equal(Apply<"Prod">({shape, zero}), size), Above(shape, -1)),
                    "new_shape does not fit input_shape:", {wanted, old});
  t.Output(Unravelled(Sum(t.input(0) * StridesOf(old), one), shape));
  t.Output(shape);
}

void FillEmptyRows(Translation& t) {
  const Expr indices = t.input(0), zero = t.Int(0);
  const Expr rows = NotNegative(t, IndicesAlong(indices, 0), "the row of each element");
  const Expr empty = IsZero(UnsortedSegmentSum(OnesLike(rows), rows, Element(t.input(2), 0)));
  const Expr added = Apply<"Where">({empty}), count = SizeAt(added, 0);
  const Expr rest = Fill(Vector({count, SizeOf(t.input(2)) - 1}), zero);
  const Expr all = Apply<"ConcatV2">({indices, Apply<"ConcatV2">({added, rest, t.Int(1)}), zero});
  const Expr values = Apply<"ConcatV2">({t.input(1), Fill(Vector({count}), t.input(3)), zero});
  const Expr order = Apply<"ArgSort">({IndicesAlong(all, 0)});
  t.OutputAll({GatherV2(all, order, zero), GatherV2(values, order, zero), empty,
               Before(Apply<"InvertPermutation">({order}), SizeAt(rows, 0))});
}

// The best class of each step of [steps, batch, classes] logits, without blanks.
void DecodeGreedily(Translation& t) {
  const Expr logits = Transpose(t.input(0), t.Ints({1, 0, 2})), along = t.Int(1);
  const Expr steps = SizeAt(logits, 1), classes = SizeAt(logits, 2), last = t.Int(2);
  const Expr lengths = Cast(t.input(1), DType::kInt64);
  const Expr active = Less(
      Iota(steps),
      ExpandDims(t.Require(lengths, LessEqual(lengths, steps),
                           "sequence_length is more than the steps of inputs:", {lengths, steps}),
                 along));
  const Expr best = Apply<"ArgMax">({logits, last});
  const int64_t blank = t.IntAttr("blank_index", -1);
  Expr kept = LogicalAnd(
      active, Apply<"NotEqual">({best, blank < 0 ? classes + t.Int(blank) : t.Int(blank)}));
  if (t.IntAttr("merge_repeated", 0) != 0) {
    const Expr previous = GatherV2(best, Maximum(Iota(steps) - 1, t.Int(0)), along);
    kept = LogicalAnd(kept, LogicalOr(Apply<"NotEqual">({best, previous}), IsZero(Iota(steps))));
  }
  const Expr places = Apply<"Where">({kept});
  const Expr counts = Apply<"Cumsum">({Cast(kept, DType::kInt64), along});
  const Expr longest = Maximum(Apply<"Max">({counts, t.Ints({0, 1})}), t.Int(0));
  const Expr scores = Select(active, Apply<"Max">({logits, last}), ScalarLike(logits, 0));
  t.OutputAll(
      {Apply<"Pack">({IndicesAlong(places, 0), GatherNd(counts, places) - 1}, {{"axis", 1}}),
       GatherNd(best, places), Vector({SizeAt(logits, 0), longest}),
       -Sum(scores, along, /*keep_dims=*/true)});
}

Expr UnravelIndex(Translation& t) {
  const Expr positions = t.input(0), size = Apply<"Prod">({t.input(1), t.Int(0)});
  const Expr rows = Unravelled(
      t.Require(positions, Within(positions, 0, size - 1),
                "indices must be positions within dims, but the two are", {positions, t.input(1)}),
      t.input(1));
  return Transpose(rows, Apply<"ReverseV2">({Iota(RankOf(rows)), t.Ints({0})}));
}

}  // namespace

void AddSparseRules(Rules& rules) {
  rules.Add("SparseToDense", SparseToDense);
  rules.Add("SparseSegmentSum SparseSegmentSumWithNumSegments", SparseSegments<Divisor::kOne>);
  rules.Add("SparseSegmentMean SparseSegmentMeanWithNumSegments", SparseSegments<Divisor::kCount>);
  rules.Add("SparseSegmentSqrtN SparseSegmentSqrtNWithNumSegments",
            SparseSegments<Divisor::kRootOfCount>);
  rules.Add("SparseTensorDenseMatMul", SparseTimesDense);
  rules.Add("SparseReshape", "output_indices output_shape", SparseReshape);
  rules.Add("SparseFillEmptyRows",
            "output_indices output_values empty_row_indicator reverse_index_map", FillEmptyRows);
  rules.Add("CTCGreedyDecoder", "decoded_indices decoded_values decoded_shape log_probability",
            DecodeGreedily);
  rules.Add("UnravelIndex", UnravelIndex);
}

}  // namespace ug::graphdef
