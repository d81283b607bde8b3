// Composites that shift, mirror, repeat, cut or merge the elements of tensors.

#include <algorithm>

#include "core/context/op_builder.h"
#include "core/ops/batching/rules.h"
#include "core/ops/geometry/broadcasting.h"
#include "core/ops/geometry/sizes.h"
#include "core/ops/geometry/vectors.h"

namespace ug {
namespace {

// The op whose gradient is being taken, on other inputs.
Expr Again(Backward& b, Operands inputs) {
  return b.Apply(Op(b.op().def()).CopyAttrs(b.op()), inputs);
}

Status InferRoll(Inference& s) {
  UG_RETURN_IF_ERROR(s.RequireRank(0, 1, kMaxRank));
  for (const int i : {1, 2}) UG_RETURN_IF_ERROR(s.RequireRank(i, 0, 1));
  if (Unify(s.shape(1), s.shape(2))) return SameAsInput(s);
  return s.Error("shapes differ: shift is ", s.shape(1), ", axis is ", s.shape(2));
}

Expr Roll(Expansion& e) {
  Expr x = e.input(0);
  const Expr sizes = ShapeOf(x), rank = RankOf(x);
  const Expr shifts = Flat(Cast(e.input(1), DType::kInt64)),
             given = Flat(Cast(e.input(2), DType::kInt64));
  const Expr axes =
      Require(e, given, Within(given + rank, 0, 2 * rank - 1),
              "each shift needs an axis of the input, but axis and the rank are", {given, rank});
  for (int64_t i = FixedLength(e, 2) - 1; i >= 0 && e.ok(); --i) {
    const Expr axis = FloorMod(Element(axes, i), rank), size = GatherV2(sizes, axis, e.Int(0));
    const Expr shift = FloorMod(Element(shifts, i), Maximum(size, e.Int(1)));
    const std::vector<Expr> parts = ApplyN<"SplitV">(
        2, {x, Vector({size - shift, shift}), Cast(axis, DType::kInt32)}, {{"num_split", 2}});
    x = ReshapeLike(Apply<"ConcatV2">({parts[1], parts[0], axis}), x);
  }
  return x;
}

// `x` with more slices before and after an axis, taken from within it as a mode of PadEdges says.
Expr Extended(const Expr& x, int axis, const Expr& before, const Expr& after,
              const std::string& mode) {
  Emitter& e = x.emitter();
  const Expr size = SizeAt(x, axis), at = Iota(before + size + after) - before;
  if (mode == "EDGE") return GatherV2(x, Maximum(Minimum(at, size - 1), e.Int(0)), e.Int(axis));
  // The images repeat with this period. REFLECT leaves the two ends out of the mirror image.
  const Expr period = mode == "WRAP" ? size : mode == "REFLECT" ? 2 * size - 2 : 2 * size;
  const Expr phase = FloorMod(at, Maximum(period, e.Int(1)));
  if (mode == "WRAP") return GatherV2(x, phase, e.Int(axis));
  return GatherV2(x,
                  Minimum(phase, Maximum(period - phase - (mode == "REFLECT" ? 0 : 1), e.Int(0))),
                  e.Int(axis));
}

Expr MirrorPad(Expansion& e) {
  const std::string& mode = e.op().String("mode");
  Expr x = e.input(0);
  const Expr sizes = ShapeOf(x), given = Cast(e.input(1), DType::kInt64);
  const Expr most = ExpandDims(Maximum(sizes - (mode == "REFLECT" ? 1 : 0), e.Int(0)), e.Int(1));
  const Expr paddings =
      Require(e, given, Within(given, 0, most),
              "paddings must fit in the mirror image of each axis, but they and the shape are",
              {given, sizes});
  const int rank = x.shape().ranked() ? x.rank() : static_cast<int>(FixedLength(e, 1));
  for (int axis = rank - 1; axis >= 0; --axis) {
    const Expr pair = Element(paddings, axis);
    if (pair.Ints() != Dims{0, 0}) x = Extended(x, axis, Element(pair, 0), Element(pair, 1), mode);
  }
  return x;
}

// Padding the numbers of the elements tells where each element of the result came from.
Expr MirrorPadGradient(Backward& b) {
  const Expr x = b.input(0), count = SizeOf(x);
  const Expr sources = Again(b, {Reshape(Iota(count), ShapeOf(x)), b.input(1)});
  return ReshapeLike(UnsortedSegmentSum(b.upstream(), sources, count), x);
}

Expr PadEdges(Expansion& e) {
  const Dims& widths = e.op().Ints("paddings");
  const auto wrong = [](int64_t width) { return width < 0 || width > kMaxElements; };
  if (widths.size() % 2 != 0 || std::ranges::any_of(widths, wrong)) {
    return e.Error("paddings must be pairs of sizes, but is ", widths);
  }
  const int rank = static_cast<int>(widths.size() / 2);
  Expr x = RequireEqual(e, e.input(0), e.Int(rank), RankOf(e.input(0)),
                        "paddings must have a pair for each axis, but their numbers are");
  for (int axis = rank - 1; axis >= 0 && e.ok(); --axis) {
    const int64_t before = widths[2 * axis], after = widths[2 * axis + 1];
    if (before + after == 0) continue;
    if (x.shape()[axis] == 0)
      return e.Error("axis ", axis, " of ", e.input(0).shape(), " is empty");
    x = Extended(x, axis, e.Int(before), e.Int(after), e.op().String("mode"));
  }
  return x;
}

Status InferReverseSequence(Inference& s) {
  UG_RETURN_IF_ERROR(s.RequireRank(1, 1));
  const int64_t batch = s.op().Int("batch_dim"), time = s.op().Int("seq_dim");
  const int rank = s.shape(0).ranked() ? s.shape(0).rank() : kMaxRank;
  if (batch == time || std::min(batch, time) < 0 || std::max(batch, time) >= rank) {
    return s.Error("batch_dim and seq_dim must be two axes of ", s.shape(0), ", but are ", batch,
                   " and ", time);
  }
  if (Unify(s.shape(0)[batch], s.shape(1)[0])) return SameAsInput(s);
  return s.Error("seq_lengths is ", s.shape(1), ", but must be as long as axis ", batch, " of ",
                 s.shape(0));
}

Expr ReverseSequence(Expansion& e) {
  const Expr order = AxisOrder(e, e.input(0), {e.op().Int("batch_dim"), e.op().Int("seq_dim")}, {});
  const Expr front = Permuted(e.input(0), order), given = Cast(e.input(1), DType::kInt64);
  const Expr longest = SizeAt(front, 1), steps = Iota(longest);
  const Expr lengths =
      Require(e, ExpandDims(given, e.Int(1)), Within(given, 0, longest),
              "seq_lengths must be from 0 to the size of seq_dim, but they and that size are",
              {given, longest});
  const Expr from = Select(Less(steps, lengths), lengths - 1 - steps, steps);
  return Unpermuted(Apply<"GatherV2">({front, from, e.Int(1)}, {{"batch_dims", 1}}), order);
}

Expr Repeat(Expansion& e) {
  const Expr x = e.input(0), given = Cast(e.input(1), DType::kInt64), zero = e.Int(0);
  const Expr axis = e.Int(e.op().Int("axis")), length = SizeAt(e, x, e.op().Int("axis"));
  const Expr repeats =
      Require(e, given, Within(given, 0, e.Int(kMaxElements) / Maximum(length, e.Int(1))),
              "repeats must be sizes, but is", {given});
  if (repeats.rank() <= 1 && repeats.shape().size() == 1) {
    const Expr each = Reshape(repeats, e.Ints({}));
    return GatherV2(x, Iota(length * each) / Maximum(each, e.Int(1)), axis);
  }
  const Expr counts = BroadcastTo(repeats, Vector({length}));
  Expr total = Sum(counts, zero);
  if (const std::optional<Dims> known = e.input(1).Ints(); known && !total.Ints()) {
    int64_t sum = 0;
    for (const int64_t count : *known) sum = AddSizes(sum, std::max<int64_t>(count, 0));
    total =
        Require(e, e.Int(sum), Equal(total, e.Int(sum)), "repeats must be sizes, but is", {given});
  }
  // A slice comes from as far along as there are runs that have ended by then.
  const Expr endings =
      UnsortedSegmentSum(OnesLike(counts), Apply<"Cumsum">({counts, zero}), total + 1);
  return GatherV2(x, Before(Apply<"Cumsum">({endings, zero}), total), axis);
}

// `x` without its first slice along an axis, or without its last.
Expr Shortened(const Expr& x, int64_t axis, bool drop_first) {
  Emitter& e = x.emitter();
  // An axis that counts from the end comes right after an ellipsis. That is only for an unknown
  // rank: TensorFlow's optimiser misreads an ellipsis that stands for no axis.
  if (x.shape().ranked()) axis = WrapAxis(axis, x.rank());
  const int64_t entry = axis < 0 ? 1 : axis, count = axis < 0 ? 1 - axis : axis + 1;
  const int64_t all = (int64_t{1} << count) - 1, others = all - (int64_t{1} << entry);
  const Expr ones = e.Ints(Dims(count, 1));
  return Apply<"StridedSlice">({x, ones, e.Ints(Dims(count, -1)), ones},
                               {{"begin_mask", drop_first ? others : all},
                                {"end_mask", drop_first ? all : others},
                                {"ellipsis_mask", axis < 0 ? 1 : 0}});
}

Expr Diff(Expansion& e) {
  Expr x = e.input(0);
  const int64_t n = e.op().Int("n"), axis = e.op().Int("axis");
  if (n < 0) return e.Error("n is ", n, ", but must not be negative");
  SizeAt(e, x, axis);
  for (int64_t i = 0; i < n && e.ok() && x.shape()[axis] != 0; ++i) {
    const Expr later = Shortened(x, axis, true), earlier = Shortened(x, axis, false);
    x = x.dtype() == DType::kBool ? Apply<"NotEqual">({later, earlier}) : later - earlier;
  }
  return x;
}

// Where a block of input 0 begins that is to begin at `start`.
Expr Corner(Expansion& e, const Expr& start, const Expr& block) {
  const Expr limits = ShapeOf(e.input(0)), rank = RankOf(e.input(0));
  const auto per_axis = [&](const Expr& vector, const char* complaint) {
    return RequireEqual(e, Cast(vector, DType::kInt64), SizeOf(vector), rank, complaint);
  };
  const Expr given = per_axis(start, "start needs an index for each axis, but their numbers are");
  const Expr room =
      limits - per_axis(block, "the block needs a size for each axis, but their numbers are");
  return Maximum(Minimum(Select(Less(given, e.Int(0)), given + limits, given), room), e.Int(0));
}

Status InferStitch(Inference& s) {
  const int parts = s.num_inputs() / 2;
  if (parts == 0 || s.num_inputs() % 2 != 0) {
    return s.Error("takes as many data tensors as index tensors, but got ", s.num_inputs(),
                   " in all");
  }
  Shape row = Shape::Unknown();
  int64_t count = 0;
  for (int i = 0; i < parts; ++i) {
    const Shape &indices = s.shape(i), &data = s.shape(parts + i);
    const auto misfit = [&] {
      return s.Error("data[", i, "] is ", s.spec(parts + i), ", which does not go with indices[", i,
                     "], ", s.spec(i), ", and data[0], ", s.spec(parts));
    };
    if (!kIndices.contains(s.dtype(i)) || s.dtype(parts + i) != s.dtype(parts)) return misfit();
    const std::optional<Dims> known = s.Ints(i);
    if (!known) count = kUnknown;
    for (size_t k = 0; count != kUnknown && k < known->size(); ++k) {
      if ((*known)[k] >= count) count = AddSizes((*known)[k], 1);
    }
    if (!indices.ranked() || !data.ranked()) continue;
    if (!Unify(Shape(DimSpan(data.dims()).subspan(0, indices.rank())), indices)) return misfit();
    const std::optional<Shape> both =
        Unify(row, Shape(DimSpan(data.dims()).subspan(indices.rank())));
    if (!both) return misfit();
    row = *both;
  }
  return s.Output(s.dtype(parts), row.ranked() ? Shape(Join({count}, row.dims())) : row);
}

Expr Stitch(Expansion& e) {
  const int parts = e.num_inputs() / 2;
  Expr count = e.Int(0);
  for (int i = 0; i < parts; ++i) {
    count = Maximum(count, Cast(Apply<"Max">({Flat(e.input(i)), e.Int(0)}), DType::kInt64) + 1);
  }
  const Expr row = From(ShapeOf(e.input(parts)), RankOf(e.input(0)));
  Expr merged = Fill(Joined({count, row}), ScalarLike(e.input(parts), 0));
  for (int i = 0; i < parts; ++i) {
    merged = Apply<"TensorScatterUpdate">(
        {std::move(merged), ExpandDims(e.input(i), e.Int(-1)), e.input(parts + i)});
  }
  return merged;
}

void AddBlockOps(OpList& ops) {
  ops.Add("DynamicSlice",
          "The block of a given size at the indices in the vector start. A negative index counts "
          "from the end, and the block is moved to fit inside x.")
      .Input("x", kDense)
      .Index("start", "Tstart")
      .Index("size", "Tsize")
      .Output("output")
      .Wrapper("x, start, size[]")
      .Composite([](Expansion& e) {
        const Expr block = Cast(e.input(2), DType::kInt64);
        return Slice(e.input(0), Corner(e, e.input(1), block), block);
      });

  ops.Add("DynamicUpdateSlice", "x with update in place of the block that DynamicSlice would read.")
      .Input("x", kDense)
      .Input("update", kDense)
      .Index("start", "Tstart")
      .Output("output")
      .Composite([](Expansion& e) {
        const Expr corner = Corner(e, e.input(2), ShapeOf(e.input(1)));
        return Apply<"_UpdateBlock">({e.input(0), corner, e.input(1)});
      });

  ops.Add("TensorScatterSub",
          "A tensor less updates in the slices that GatherNd would read. Repeats add up.")
      .Input("tensor", kNumbers)
      .Index("indices", "Tindices")
      .Input("updates", kNumbers)
      .Output("output")
      .IndexedBy(1)
      .Infer([](Inference& s) { return Def<"TensorScatterAdd">().infer(s); })
      .Composite([](Expansion& e) {
        const Expr updates = e.input(2);
        const Expr negated = kUnsigned.contains(updates.dtype()) ? 0 - updates : -updates;
        return Apply<"TensorScatterAdd">({e.input(0), e.input(1), negated});
      });

  ops.Add("DynamicStitch",
          "Takes some tensors of indices and then as many of data, and puts each row of data at "
          "its index. The last one for an index wins, and a row with none is zeros.")
      .InputList("inputs", kDense, "Tinputs", "")
      .Output("merged")
      .Infer(InferStitch)
      .Composite(Stitch);
}

}  // namespace

void AddRearrangingOps(OpList& ops) {
  ops.Add("Roll",
          "Shifts the elements by shift[i] along axis[i]. What falls off one end comes round at "
          "the other.")
      .Input("input", kDense)
      .Index("shift", "Tshift")
      .Index("axis", "Taxis")
      .Output("output")
      .Wrapper("input, shift[], axis[]")
      .Copies(Routing::kMoves)
      .Infer(InferRoll)
      .Composite(Roll)
      .Gradient(InputAt(1) | InputAt(2),
                [](Backward& b) {
                  return Again(b, {b.upstream(), -Cast(b.input(1), DType::kInt64), b.input(2)});
                })
      .BatchedBy(BatchAlongInput<2>);

  ops.Add("MirrorPad",
          "Like Pad, with a mirror image of the input in place of zeros. With SYMMETRIC the image "
          "repeats the outermost element, and with REFLECT it does not.")
      .Input("input", kDense)
      .Index("paddings", "Tpaddings")
      .Output("output")
      .Attribute("mode", AttrKind::kString)
      .OneOf({"REFLECT", "SYMMETRIC"})
      .Wrapper("input, paddings[][2], mode")
      .Copies(Routing::kMoves)
      .Infer([](Inference& s) { return Def<"Pad">().infer(s); })
      .Composite(MirrorPad)
      .Gradient(InputAt(1), MirrorPadGradient);

  ops.Add(
         "PadEdges",
         "Adds paddings[2i] slices before each axis i and paddings[2i + 1] after it: copies of the "
         "outermost one (EDGE), of the whole axis (WRAP), or mirror images as in MirrorPad, "
         "however many are needed.")
      .Input("x", kDense)
      .Output("output")
      .Attribute("paddings", AttrKind::kInts)
      .Attribute("mode", AttrKind::kString)
      .OneOf({"EDGE", "WRAP", "REFLECT", "SYMMETRIC"})
      .Composite(PadEdges);

  ops.Add("ReverseSequence",
          "For each i along batch_dim, reverses the first seq_lengths[i] elements along seq_dim.")
      .Input("input", kDense)
      .Index("seq_lengths", "Tlen")
      .Output("output")
      .Attribute("seq_dim", AttrKind::kInt)
      .Attribute("batch_dim", 0)
      .Copies(Routing::kMoves)
      .Infer(InferReverseSequence)
      .Composite(ReverseSequence)
      .Gradient(InputAt(1), [](Backward& b) {
        return Again(b, {b.upstream(), b.input(1)});
      });

  ops.Add("Repeat",
          "Repeats slice i along an axis repeats[i] times. One number serves for all slices.")
      .Input("x", kDense)
      .Index("repeats", "Trepeats")
      .Output("output")
      .Attribute("axis", AttrKind::kInt)
      .Wrapper("x, repeats[], axis")
      .Composite(Repeat);

  ops.Add("Diff",
          "The differences between neighbours along an axis, taken n times. For bools, whether "
          "they differ.")
      .Input("x", kDense)
      .Output("output")
      .Attribute("n", 1)
      .Attribute("axis", -1)
      .Composite(Diff);

  AddBlockOps(ops);
}

}  // namespace ug
