// Constants, shapes, and the ops that only put elements elsewhere by a regular pattern.

#include <algorithm>

#include "formats/onnx/import/axes.h"

namespace ug::onnx::reader {
namespace {

Expr ConstantRule(Translation& t) {
  Expr value;
  for (const char* name : {"value", "sparse_value", "value_float", "value_floats"}) {
    if (t.HasAttr(name)) value = t.TensorAttr(name);
  }
  if (t.HasAttr("value_int")) value = t.Int(t.IntAttr("value_int"));
  if (t.HasAttr("value_ints")) value = t.Ints(t.IntsAttr("value_ints"));
  if (!value) t.End(absl::UnimplementedError("it has no value that is a tensor of numbers"));
  return t.Apply(Op(Def<"Const">(), {{"value", value.ref()}}), {});
}

Expr ConstantOfShapeRule(Translation& t) {
  const Expr value = t.TensorAttr("value");
  return Fill(t.input(), value ? Shaped(value, {}) : t.Scalar(0, DType::kFloat32));
}

Expr RangeRule(Translation& t) {
  const Expr start = t.scalar(0), limit = t.scalar(1), delta = t.scalar(2);
  // A limit on the wrong side gives no elements.
  return Apply<"Range">(
      {start, Select(Above(delta, 0), Maximum(limit, start), Minimum(limit, start)), delta});
}

// For each element of the last two axes, its column less its row.
Expr DiagonalNumbers(const Expr& x) { return Iota(SizeAt(x, -1)) - Ramp(SizeAt(x, -2), 1); }

Expr EyeLikeRule(Translation& t) {
  return Cast(Equal(DiagonalNumbers(t.input()), t.Int(t.IntAttr("k", 0))),
              t.TypeAttr("dtype", t.input().dtype()));
}

Expr TriluRule(Translation& t) {
  const Expr x = t.input(), k = t.has(1) ? t.scalar(1) : t.Int(0), numbers = DiagonalNumbers(x);
  return Select(t.Flag("upper", true) ? GreaterEqual(numbers, k) : LessEqual(numbers, k), x,
                ScalarLike(x, 0));
}

Expr SizesRule(Translation& t) {
  Expr shape = ShapeOf(t.input());
  if (!t.HasAttr("start") && !t.HasAttr("end")) return shape;
  return Part(shape, 0, t.IntAttr("start", 0), t.IntAttr("end", INT64_MAX));
}

// A size of 0 stands for that of the input. Entry by entry, the sizes that are known stay so.
Expr ReshapeRule(Translation& t) {
  const Expr x = t.input(), shape = t.opset() < 5 ? t.Ints(t.IntsAttr("shape")) : t.integers(1);
  t.Expect(x.dtype(), shape.shape()[0] <= kMaxRank ? static_cast<int>(shape.shape()[0]) : kUnknown);
  if (t.Flag("allowzero")) return Reshape(x, shape);
  const int64_t rank = t.Size(shape, 0);
  if (rank > kMaxRank) t.Reject("the shape has ", rank, " sizes, and the limit is ", kMaxRank);
  Exprs sizes = Entries(shape, static_cast<int>(rank));
  for (int i = 0; i < rank; ++i) {
    const std::optional<Dims> known = sizes[i].Ints();
    if (known ? known->front() != 0 : i >= t.Rank(x)) continue;
    const Expr kept = SizeAt(x, t.Axis(i, x));
    sizes[i] = known ? kept : Select(IsZero(sizes[i]), kept, sizes[i]);
  }
  return Shaped(x, sizes);
}

Expr FlattenRule(Translation& t) {
  const Expr x = t.input();
  t.Expect(x.dtype(), 2);
  const Exprs sizes = t.Sizes(x);
  const int64_t given = t.IntAttr("axis", 1);
  const int axis = given == x.rank() ? x.rank() : t.Axis(given, x);
  return Shaped(x, {ProductOf(t, absl::MakeSpan(sizes).first(axis)),
                    ProductOf(t, absl::MakeSpan(sizes).subspan(axis))});
}

// They were an attribute, and from some opset on are an input.
Dims AxesOf(Translation& t, int input) {
  return t.has(input) ? t.Values(t.input(input)) : t.IntsAttr("axes");
}

Expr UnsqueezeRule(Translation& t) {
  Expr x = t.input();
  Dims axes = AxesOf(t, 1);
  if (axes.size() == 1) return ExpandDims(x, t.Int(axes[0]));
  const int rank = t.Rank(x) + static_cast<int>(axes.size());
  for (int64_t& axis : axes) axis = t.Axis(axis, rank);
  std::ranges::sort(axes);
  if (std::ranges::adjacent_find(axes) != axes.end()) t.Reject("the axes ", axes, " repeat");
  for (const int64_t axis : axes) x = ExpandDims(x, t.Int(axis));
  return x;
}

Expr TransposeRule(Translation& t) {
  if (t.HasAttr("perm")) return Reordered(t.input(), t.IntsAttr("perm"));
  Dims order = AxesIn(0, t.Rank(t.input()));
  std::ranges::reverse(order);
  return Reordered(t.input(), order);
}

// The given axes of `x` counted from the front, or without any the first `count`.
Dims DistinctAxes(Translation& t, const Expr& x, Dims axes, int64_t count) {
  if (axes.empty()) axes = AxesIn(0, static_cast<int>(std::min<int64_t>(count, kMaxRank)));
  if (axes.size() != count) t.Reject("it has the axes ", axes, " for ", count, " entries");
  uint64_t seen = 0;
  for (int64_t& axis : axes) {
    axis = t.Axis(axis, x);
    if ((std::exchange(seen, seen | uint64_t{1} << axis) >> axis & 1) != 0)
      t.Reject("it has the axis ", axis, " twice");
  }
  return axes;
}

Expr SliceRule(Translation& t) {
  const Expr x = t.input();
  t.ExpectLike(x);
  const bool old = t.opset() < 10;
  const Expr starts = old ? t.Ints(t.IntsAttr("starts")) : t.integers(1);
  const Expr ends = old ? t.Ints(t.IntsAttr("ends")) : t.integers(2);
  const Dims axes = DistinctAxes(t, x, AxesOf(t, 3), t.Size(starts, 0));
  if (axes.empty()) return t.input();
  const auto spread = [&](const Expr& given, int64_t otherwise) {
    Exprs all(x.rank(), t.Int(otherwise));
    const Exprs entries = given ? Entries(given, static_cast<int>(axes.size())) : Exprs();
    for (int i = 0; i < entries.size(); ++i) all[axes[i]] = entries[i];
    return Vector(all);
  };
  int64_t open = (int64_t{1} << x.rank()) - 1;
  for (const int64_t axis : axes) open ^= int64_t{1} << axis;
  return Apply<"StridedSlice">(
      {x, spread(starts, 0), spread(ends, 0), spread(t.has(4) ? t.integers(4) : Expr(), 1)},
      {{"begin_mask", open}, {"end_mask", open}});
}

void SplitRule(Translation& t) {
  const Expr x = t.input();
  const int count = t.num_outputs();
  const int axis = t.AxisAttr(x);
  Expr sizes = t.HasAttr("split") ? t.Ints(t.IntsAttr("split")) : t.optional(1);
  if (!sizes || sizes.shape().size() == 0) {
    if (t.opset() < 18) return t.OutputAll(SplitEqually(x, axis, count));
    // Only the last part may be smaller.
    Exprs parts(count, (SizeAt(x, axis) + (count - 1)) / count);
    parts.back() = t.Int(-1);
    sizes = Vector(parts);
  }
  t.OutputAll(
      ApplyN<"SplitV">(count, {x, sizes, t.Int(axis, DType::kInt32)}, {{"num_split", count}}));
}

// `pairs` has an amount before and one after each axis. One that is negative cuts elements off.
Expr Cropped(Expr x, Dims& pairs) {
  for (int i = 0; i < pairs.size(); i += 2) {
    if (pairs[i] >= 0 && pairs[i + 1] >= 0) continue;
    x = Part(x, i / 2, -std::clamp<int64_t>(pairs[i], -kMaxElements, 0),
             pairs[i + 1] < 0 ? pairs[i + 1] : INT64_MAX);
  }
  for (int64_t& amount : pairs) amount = std::max<int64_t>(amount, 0);
  return x;
}

Expr PadRule(Translation& t) {
  const Expr x = t.input();
  t.ExpectLike(x);
  const Dims pads =
      t.opset() >= 11 ? t.Values(t.input(1)) : t.IntsAttr(t.opset() >= 2 ? "pads" : "paddings");
  const Dims given = AxesOf(t, 3);
  const Dims axes = DistinctAxes(t, x, given, given.empty() ? t.Rank(x) : std::ssize(given));
  if (pads.size() != 2 * axes.size()) t.Reject("pads is ", pads, ", for ", axes.size(), " axes");
  Dims pairs(size_t{2} * x.rank(), 0);
  for (int i = 0; i < pads.size(); ++i)
    pairs[2 * axes[i % axes.size()] + i / axes.size()] = pads[i];
  const Expr cut = Cropped(x, pairs);
  const std::string_view mode = t.Choice("mode", {"constant", "reflect", "edge", "wrap"});
  if (mode == "constant") {
    const bool filled = t.has(2) && t.input(2).shape().size() != 0;
    return PadWith(cut, pairs, filled ? t.scalar(2) : ScalarLike(x, t.FloatAttr("value", 0)));
  }
  const char* const ours = mode == "reflect" ? "REFLECT" : mode == "edge" ? "EDGE" : "WRAP";
  return Apply<"PadEdges">({cut}, {{"paddings", pairs}, {"mode", ours}});
}

Expr CenterCropPadRule(Translation& t) {
  const Expr x = t.input();
  t.ExpectLike(x);
  const Dims sizes = t.Values(t.input(1));
  const Dims axes = DistinctAxes(t, x, t.IntsAttr("axes"), std::ssize(sizes));
  Dims pairs(size_t{2} * t.Rank(x), 0);
  for (int i = 0; i < axes.size(); ++i) {
    if (sizes[i] < 0) t.Reject("the shape ", sizes, " has a negative size");
    const int64_t more = sizes[i] - t.Size(x, axes[i]);
    pairs[2 * axes[i]] = more / 2;
    pairs[2 * axes[i] + 1] = more - more / 2;
  }
  const Expr cut = Cropped(x, pairs);
  return PadWith(cut, pairs, ScalarLike(x, 0));
}

Expr DepthToSpaceRule(Translation& t) {
  const Expr x = t.input(), block = t.Int(t.CountAttr("blocksize"));
  t.Expect(x.dtype(), 4);
  t.Rank(x, 4, 4);
  const Exprs s = t.Sizes(x);
  const Expr depth = s[1] / (block * block);
  const Expr blocks =
      t.Choice("mode", {"DCR", "CRD"}) == "DCR"
          ? Reordered(Shaped(x, {s[0], block, block, depth, s[2], s[3]}), {0, 3, 4, 1, 5, 2})
          : Reordered(Shaped(x, {s[0], depth, block, block, s[2], s[3]}), {0, 1, 4, 2, 5, 3});
  return Shaped(blocks, {s[0], depth, s[2] * block, s[3] * block});
}

}  // namespace

void AddLayoutRules(Rules& rules) {
  rules.Add("Constant", ConstantRule);
  rules.Add("ConstantOfShape", ConstantOfShapeRule);
  rules.Add("Range", RangeRule).Widens().Fixed({0, 1, 2});
  rules.Add("EyeLike", EyeLikeRule);
  rules.Add("Trilu", TriluRule);
  rules.Add("Shape", SizesRule);
  rules.Add("Size", [](Translation& t) { return SizeOf(t.input()); });

  rules.Add("Reshape", ReshapeRule);
  rules.Add("Flatten", FlattenRule);
  rules.Add("Squeeze", [](Translation& t) {
    return Apply<"Squeeze">({t.input()}, {{"squeeze_dims", AxesOf(t, 1)}});
  });
  rules.Add("Unsqueeze", UnsqueezeRule);
  rules.Add("Transpose", TransposeRule);
  rules.Add("Expand", [](Translation& t) {
    return BroadcastTo(t.input(), Apply<"BroadcastArgs">({ShapeOf(t.input()), t.integers(1)}));
  });
  rules.Add("Tile", [](Translation& t) { return Apply<"Tile">({t.input(0), t.input(1)}); });
  rules.Add("Concat", [](Translation& t) { return Concat(t.inputs(), t.IntAttr("axis", 1)); });
  rules.Add("Slice", SliceRule);
  rules.Add("Split", SplitRule);
  rules.Add("Pad", PadRule).Fixed({2});
  rules.Add("CenterCropPad", CenterCropPadRule);
  rules.Add("DepthToSpace", DepthToSpaceRule);
  rules.Add("SpaceToDepth", [](Translation& t) {
    return Apply<"SpaceToDepth">(
        {t.input()}, {{"block_size", t.CountAttr("blocksize")}, {"data_format", "NCHW"}});
  });
  rules.Add("ReverseSequence", [](Translation& t) {
    return Apply<"ReverseSequence">(
        {t.input(0), t.input(1)},
        {{"seq_dim", t.IntAttr("time_axis", 0)}, {"batch_dim", t.IntAttr("batch_axis", 1)}});
  });
}

}  // namespace ug::onnx::reader
