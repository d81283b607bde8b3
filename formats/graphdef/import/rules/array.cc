// Ops that move elements about.

#include "formats/graphdef/import/translation.h"

namespace ug::graphdef {
namespace {

constexpr DType kInt32 = DType::kInt32;
constexpr DType kInt64 = DType::kInt64;
constexpr Callable<"ExpandDims"> ExpandDims;
constexpr Callable<"GatherV2"> Gather;
constexpr Callable<"Rank"> Rank;

Expr Flat(const Expr& x) { return Reshape(x, x.emitter().Ints({-1})); }

// How many there are, where that decides how many ops a rule emits.
int64_t FixedLength(Translation& t, const Expr& x) {
  if (x.rank() > 0 && x.shape()[0] != kUnknown && x.shape()[0] <= kMaxRank) return x.shape()[0];
  t.Refuse(Message("the length of an operand of shape ", x.shape(), " must be known and small"));
  return 0;
}

// The positions at which a vector is true.
Expr TruePositions(Translation& t, const Expr& mask) {
  const Expr ones = Cast(mask, DType::kInt64);
  const Expr slots = Apply<"Cumsum">({ones, t.I32(0)}) * ones - 1;
  return Apply<"UnsortedSegmentSum">(
      {Count(Cast(SizeAt(mask, 0), DType::kInt64)), slots, Sum(ones, t.I32(0))});
}

Expr Where(Translation& t) {
  const Expr sizes = Cast(Sizes(t.input()), DType::kInt64);
  const Expr strides =
      Apply<"Cumprod">({sizes, t.I32(0)}, {{"exclusive", true}, {"reverse", true}});
  const Expr positions = TruePositions(t, Flat(Cast(t.input(), DType::kBool)));
  return Apply<"FloorMod">({ExpandDims(positions, t.I32(1)) / strides, sizes});
}

void ListDiff(Translation& t) {
  const Expr found = Apply<"Any">({Equal(ExpandDims(t.input(0), t.I32(1)), t.input(1)), t.I32(1)});
  const Expr kept = TruePositions(t, Apply<"LogicalNot">({found}));
  t.Output(Gather(t.input(0), kept, t.I32(0)));
  t.Output(Cast(kept, static_cast<DType>(t.IntAttr("out_idx", static_cast<int>(kInt32)))));
}

// The last write to a row wins, and a row with none is zeros.
Expr DynamicStitch(Translation& t) {
  const int parts = t.num_inputs() / 2;
  Expr count = t.I32(0);
  for (int i = 0; i < parts; ++i)
    count = Maximum(count, Apply<"Max">({Flat(t.input(i)), t.I32(0)}) + 1);
  const Expr row = From(Sizes(t.input(parts)), Rank(t.input(0)));
  Expr merged = Apply<"Fill">({Joined({count, row}), ScalarLike(t.input(parts), 0)});
  for (int i = 0; i < parts; ++i) {
    merged = Apply<"TensorScatterUpdate">(
        {std::move(merged), ExpandDims(t.input(i), t.I32(-1)), t.input(parts + i)});
  }
  return merged;
}

Expr MirrorPad(Translation& t) {
  const std::string mode = t.StringAttr("mode", "REFLECT");
  if (mode != "REFLECT" && mode != "SYMMETRIC") {
    return t.Fail(InvalidArgument("mode is '", mode, "', not REFLECT or SYMMETRIC"));
  }
  // REFLECT leaves the edge out of the mirror image.
  const int edge = mode == "REFLECT" ? 0 : 1;
  Expr x = t.input(0);
  const Expr sizes = Cast(Sizes(x), kInt64), given = Cast(t.input(1), kInt64);
  const Expr most = ExpandDims(Maximum(sizes - (1 - edge), t.Int(0)), t.I32(1));
  const Expr paddings =
      t.Require(given, LogicalAnd(Equal(SizeAt(given, 0), Rank(x)), Within(given, 0, most)),
                "paddings must fit in the mirror image of each axis, but they and the shape are",
                {given, sizes});
  for (int64_t axis = FixedLength(t, paddings) - 1; axis >= 0; --axis) {
    const Expr pair = Element(paddings, axis);
    const Expr size = Element(sizes, axis);
    const Expr at = Count(size + Sum(pair, t.I32(0))) - Element(pair, 0);
    x = Gather(x, Minimum(Maximum(at, -at - edge), size * 2 - (2 - edge) - at), t.I32(axis));
  }
  return x;
}

Expr ReverseSequence(Translation& t) {
  const Expr x = t.input(0);
  const Expr batch = t.I32(t.IntAttr("batch_dim", 0));
  const Expr time = t.I32(t.IntAttr("seq_dim", 0));
  const Expr axes = Count(Rank(x) - 2);
  const Expr others = axes + Cast(Apply<"GreaterEqual">({axes, Minimum(batch, time)}), kInt32) +
                      Cast(Apply<"GreaterEqual">({axes + 1, Maximum(batch, time)}), kInt32);
  const Expr order = Joined({batch, time, others});
  const Expr front = Transpose(x, order);
  const Expr longest = Cast(SizeAt(front, 1), t.input(1).dtype());
  const Expr lengths = ExpandDims(
      t.Require(t.input(1), Within(t.input(1), 0, longest),
                "seq_lengths must be from 0 to the size of seq_dim, but they and that size are",
                {t.input(1), longest}),
      t.I32(1));
  const Expr steps = Count(longest);
  const Expr from = Select(Less(steps, lengths), lengths - 1 - steps, steps);
  return Transpose(Apply<"GatherV2">({front, from, t.I32(1)}, {{"batch_dims", 1}}),
                   Apply<"InvertPermutation">({order}));
}

Expr Roll(Translation& t) {
  Expr x = t.input(0);
  const Expr rank = Cast(Rank(x), kInt64);
  const Expr shifts = Flat(Cast(t.input(1), kInt64)), given = Flat(Cast(t.input(2), kInt64));
  const Expr valid =
      LogicalAnd(Equal(Sizes(shifts), Sizes(given)), Within(given + rank, 0, 2 * rank - 1));
  const Expr axes = t.Require(
      given, valid, "each shift needs an axis of the input, but shift, axis and the rank are",
      {shifts, given, rank});
  for (int64_t i = FixedLength(t, axes) - 1; i >= 0; --i) {
    const Expr axis = Apply<"FloorMod">({Element(axes, i), rank});
    const Expr size = Cast(Gather(Sizes(x), axis, t.I32(0)), kInt64);
    const Expr shift = Apply<"FloorMod">({Element(shifts, i), Maximum(size, t.Int(1))});
    x = Gather(x, Apply<"FloorMod">({Count(size) - shift, size}), axis);
  }
  return x;
}

Expr BroadcastArgs(Translation& t) {
  const Expr rank = Maximum(SizeAt(t.input(0), 0), SizeAt(t.input(1), 0));
  const auto padded = [&](const Expr& sizes) {
    const Expr paddings = Reshape(Joined({rank - SizeAt(sizes, 0), t.I32(0)}), t.I32s({1, 2}));
    return Apply<"PadV2">({sizes, paddings, ScalarLike(sizes, 1)});
  };
  const auto either = [](const Expr& a, const Expr& b) {
    return Select(Equal(a, ScalarLike(a, 1)), b, a);
  };
  const Expr first = padded(t.input(0)), second = padded(t.input(1));
  const Expr both = either(first, second);
  return t.Require(both, Equal(both, either(second, first)),
                   "the shapes do not broadcast:", {t.input(0), t.input(1)});
}

}  // namespace

Expr RowAsGather(Translation& t, const Op& slice) {
  if (t.num_inputs() != 4) return {};
  const Expr x = t.input(0), begin = t.input(1);
  const std::optional<Dims> strides = t.input(3).Ints();
  const int64_t length = strides ? std::ssize(*strides) : 0;
  if (length == 0 || length > x.rank() || std::ranges::count(*strides, 1) != length ||
      begin.Ints() || begin.shape() != Shape({length}) || t.input(2).spec() != begin.spec()) {
    return {};
  }
  const int64_t others = (int64_t{1} << length) - 2;
  if (slice.Int("shrink_axis_mask") != 1 || slice.Int("begin_mask") != others ||
      slice.Int("end_mask") != others || slice.Int("ellipsis_mask") != 0 ||
      slice.Int("new_axis_mask") != 0) {
    return {};
  }
  const Expr i = Element(begin, 0);
  const Expr from_end = i + Cast(SizeAt(x, 0), i.dtype());
  const Expr row = Select(Less(i, ScalarLike(i, 0)), from_end, i);
  return Gather(x, t.RequireUnchanged(row, 3, "strides"), t.I32(0));
}

void AddArrayRules(Rules& rules) {
  rules.Add("Concat", [](Translation& t) {
    std::vector<Expr> operands = t.inputs(1);
    operands.push_back(t.input(0));
    return Apply<"ConcatV2">(operands);
  });
  rules.Add("Gather", [](Translation& t) { return Gather(t.input(0), t.input(1), t.I32(0)); });
  rules.Add("Reverse", [](Translation& t) {
    return Apply<"ReverseV2">({t.input(0), TruePositions(t, t.input(1))});
  });
  rules.Add("Empty", [](Translation& t) {
    return Apply<"Fill">({t.input(), t.Scalar(0, t.TypeAttr("dtype"))});
  });
  rules.Add("TensorScatterSub", [](Translation& t) {
    const Expr updates = t.input(2);
    const Expr negated = kUnsigned.contains(updates.dtype()) ? 0 - updates : -updates;
    return Apply<"TensorScatterAdd">({t.input(0), t.input(1), negated});
  });
  rules.Add("BroadcastArgs", BroadcastArgs);
  rules.Add("DynamicStitch ParallelDynamicStitch", DynamicStitch);
  rules.Add("ListDiff", "out idx", ListDiff);
  rules.Add("MirrorPad", MirrorPad);
  rules.Add("ReverseSequence", ReverseSequence);
  rules.Add("Roll", Roll);
  rules.Add("Where", Where);
}

}  // namespace ug::graphdef
