// Ops that move elements about.

#include "backends/graphdef/import/translation.h"

namespace ug::graphdef {
namespace {

constexpr DType kInt32 = DType::kInt32;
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

// A later part overwrites an earlier one. What one part writes twice is averaged.
Expr DynamicStitch(Translation& t) {
  const int parts = t.num_inputs() / 2;
  Expr count = t.I32(0);
  for (int i = 0; i < parts; ++i)
    count = Maximum(count, Apply<"Max">({Flat(t.input(i)), t.I32(0)}) + 1);
  Expr merged;
  for (int i = 0; i < std::max(parts, 1); ++i) {
    const Expr& indices = t.input(i);
    const Expr data = t.input(parts + i);
    const Expr part = Apply<"UnsortedSegmentSum">({data, indices, count});
    const Expr writes = Apply<"UnsortedSegmentSum">({Apply<"OnesLike">({data}), indices, count});
    const Expr zero = ScalarLike(data, 0);
    merged = Select(Greater(writes, zero), part / Maximum(writes, ScalarLike(data, 1)),
                    merged ? merged : zero);
  }
  return merged;
}

Expr MirrorPad(Translation& t) {
  // REFLECT leaves the edge out of the mirror image.
  const int edge = t.StringAttr("mode", "REFLECT") == "REFLECT" ? 0 : 1;
  const Expr paddings = Cast(t.input(1), kInt32);
  Expr x = t.input(0);
  for (int64_t axis = FixedLength(t, paddings) - 1; axis >= 0; --axis) {
    const Expr pair = Element(paddings, axis);
    const Expr size = SizeAt(x, axis);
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
  const Expr lengths = ExpandDims(Cast(t.input(1), kInt32), t.I32(1));
  const Expr steps = Count(SizeAt(front, 1));
  const Expr from = Select(Less(steps, lengths), lengths - 1 - steps, steps);
  return Transpose(Apply<"GatherV2">({front, from, t.I32(1)}, {{"batch_dims", 1}}),
                   Apply<"InvertPermutation">({order}));
}

Expr Roll(Translation& t) {
  const Expr shifts = Flat(Cast(t.input(1), kInt32));
  const Expr axes = Flat(Cast(t.input(2), kInt32));
  Expr x = t.input(0);
  for (int64_t i = FixedLength(t, axes) - 1; i >= 0; --i) {
    const Expr axis = Apply<"FloorMod">({Element(axes, i), Rank(x)});
    const Expr size = Gather(Sizes(x), axis, t.I32(0));
    x = Gather(x, Apply<"FloorMod">({Count(size) - Element(shifts, i), size}), axis);
  }
  return x;
}

Expr BroadcastArgs(Translation& t) {
  const Expr rank = Maximum(SizeAt(t.input(0), 0), SizeAt(t.input(1), 0));
  const auto padded = [&](const Expr& sizes) {
    const Expr paddings = Reshape(Joined({rank - SizeAt(sizes, 0), t.I32(0)}), t.I32s({1, 2}));
    return Apply<"PadV2">({sizes, paddings, ScalarLike(sizes, 1)});
  };
  const Expr first = padded(t.input(0));
  return Select(Equal(first, ScalarLike(first, 1)), padded(t.input(1)), first);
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
  return Gather(x, Select(Less(i, ScalarLike(i, 0)), from_end, i), t.I32(0));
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
    return Apply<"TensorScatterAdd">({t.input(0), t.input(1), -t.input(2)});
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
