// Shapes, and the ops that make, reorder, repeat or join tensors.

#include "core/ops/geometry/sizes.h"
#include "formats/onnx/export/lowering.h"

namespace ug::onnx::writing {
namespace {

void Constant(Lowering& l) {
  const auto& tensor = l.op().attr("value").As<Tensor>();
  if (tensor.dtype() == DType::kVariant) {
    l.Refuse("it is a list");
  } else {
    l.Output(ConstantItem(l.builder(), tensor));
  }
}

// A list is a scalar.
Value ShapeOfItem(Lowering& l, int i) {
  return l.item(i).depth > 0 ? l.builder().Ints({}) : SizesOf(l.input(i));
}

void Shapes(Lowering& l) {
  for (int i = 0; i < l.num_inputs(); ++i) l.Output(ShapeOfItem(l, i));
}

void AxesToSumOver(Lowering& l) {
  const Value first = l.indices(0), second = l.indices(1);
  const Value rank = Maximum(CountOf(first), CountOf(second));
  const auto aligned = [&](const Value& sizes, double fill) {
    return Pad(sizes, rank - CountOf(sizes), l.Int(0), fill);
  };
  const Value differ = Not(Everywhere(Equal(aligned(first, -1), aligned(second, -1))));
  for (const Value& sizes : {first, second}) {
    l.Output(Flat(Emit("NonZero", {Equal(aligned(sizes, 1), 1) & differ}, DType::kInt64)));
  }
}

Value InversePermutation(Lowering& l) {
  const Value x = l.indices(0);
  return Emit("ScatterElements", {x, Strict(x), Iota(CountOf(x))});
}

// ONNX takes no -1 beside a 0. For us the zeros on both sides cancel.
Value WithoutOpenSize(const Value& x, const Value& sizes) {
  const auto has = [&](int64_t size) { return std::ranges::count(sizes.known->Ints(), size) > 0; };
  if (!sizes.known || !has(0) || !has(kUnknown)) return sizes;
  const auto product = [](const Value& all) {
    return Reduce(Reduction::kProd, Maximum(all, 1), 0);
  };
  const Value whole = product(SizesOf(x));
  return Select(sizes < 0.0, whole / product(sizes), sizes);
}

Value Reshaped(Lowering& l) {
  const Value& x = l.input(0);
  if (l.spec().shape.known()) return Reshape(x, l.builder().Ints(l.spec().shape.dims()));
  if (l.op().Is("Reshape")) return Reshape(x, WithoutOpenSize(x, Flat(l.indices(1))));
  if (l.op().Is("ExpandDims")) return Emit("Unsqueeze", {x, Flat(l.indices(1))});
  const Dims& axes = l.op().Ints("squeeze_dims");
  Dims distinct;
  for (const int64_t axis : axes) {
    const int front = WrapAxis(axis, l.Rank(0));
    if (std::ranges::count(distinct, front) == 0) distinct.push_back(front);
  }
  return axes.empty() ? Emit("Squeeze", {x}) : Emit("Squeeze", {x, l.builder().Ints(distinct)});
}

Value Transposed(Lowering& l) {
  Dims order = l.Ints(1);
  for (int64_t& axis : order) axis = WrapAxis(axis, static_cast<int>(order.size()));
  return Transpose(l.input(0), order);
}

Value Reversed(Lowering& l) {
  const Value axes = l.indices(1);
  if (axes.shape.size() == 0) return l.input(0);
  const Value last = axes * 0.0 - 1;
  return Emit("Slice", {l.input(0), last, last * l.Int(INT64_MAX), axes, last});
}

Value Padded(Lowering& l) {
  if (l.input(0).shape.rank() == 0) return l.input(0);
  const Value pairs = l.indices(1);
  const Value fill = l.num_inputs() > 2 ? l.input(2) : ScalarLike(l.input(0), 0);
  if (!pairs.known) return Emit("Pad", {l.input(0), Flat(Transpose(pairs, {1, 0})), fill});
  Dims sides[2];
  for (int64_t i = 0; i < pairs.known->size(); ++i) sides[i % 2].push_back(pairs.known->IntAt(i));
  return Pad(l.input(0), l.builder().Ints(sides[0]), l.builder().Ints(sides[1]), fill);
}

Value Band(Lowering& l) {
  const Value& x = l.input(0);
  const Value rows = Along(Iota(SizeAt(x, -2)), 0, 2), below = rows - Iota(SizeAt(x, -1));
  const auto within = [&](const Value& distance, const Value& most) {
    return distance <= Select(most < 0.0, static_cast<double>(kMaxElements), most);
  };
  const Value lower = within(below, l.indices(1));
  return Select(lower & within(-below, l.indices(2)), x, 0.0);
}

// ONNX's Range adds up the steps, and with them their rounding errors.
Value Progression(Lowering& l) {
  const Value &start = l.input(0), &limit = l.input(1), &step = l.input(2);
  if (!IsFloat(start.dtype)) return Emit("Range", {start, limit, step});
  const Value places =
      Iota(l.spec().shape.known() ? l.Int(l.spec().shape[0])
                                  : Convert(Emit("Ceil", {(limit - start) / step}), DType::kInt64));
  const Value later = Convert(places, start.dtype) * step + start;
  return Select(Equal(places, 0.0), start, later);  // Even if the step is infinite.
}

Value OneHot(Lowering& l) {
  const int rank = l.Rank(0) + 1, axis = WrapAxis(l.op().Int("axis"), rank);
  const Value places = Along(Iota(l.indices(1)), axis, rank);
  return Select(Equal(Unsqueeze(l.indices(0), {axis}), places), l.input(2), l.input(3));
}

Value Concatenated(Lowering& l) {
  Values parts;
  for (int i = 0; i + 1 < l.num_inputs(); ++i) parts.push_back(l.input(i));
  return Concatenate(parts, static_cast<int>(l.Ints(l.num_inputs() - 1)[0]));
}

Value Stacked(Lowering& l) {
  const int64_t axis = l.op().Int("axis");
  Values parts;
  for (int i = 0; i < l.num_inputs(); ++i) parts.push_back(Unsqueeze(l.input(i), {axis}));
  return Concatenate(parts, static_cast<int>(axis));
}

void Unstack(Lowering& l) {
  const int axis = static_cast<int>(l.op().Int("axis"));
  for (int i = 0; i < l.num_outputs(); ++i) l.Output(Gather(l.input(0), l.Int(i), axis));
}

void Cut(Lowering& l, const Value& x, int axis, const Value& sizes) {
  const std::vector<DType> dtypes(l.num_outputs(), x.dtype);
  for (const Value& part : l.builder().Emit("Split", {x, sizes}, dtypes, {{"axis", axis}})) {
    l.Output(part);
  }
}

void CutEvenly(Lowering& l) {
  const int axis = static_cast<int>(l.Ints(0)[0]);
  const Value size = SizeAt(l.input(1), axis) / l.num_outputs();
  Cut(l, l.input(1), axis, Joined(Values(l.num_outputs(), size)));
}

void CutBySizes(Lowering& l) {
  const int axis = static_cast<int>(l.Ints(2)[0]);
  const Value sizes = l.indices(1);
  Value rest = SizeAt(l.input(0), axis) - 1;
  for (int i = 0; i < l.num_outputs(); ++i) rest = rest - Entry(sizes, i);
  Cut(l, l.input(0), axis, Select(sizes < 0.0, rest, sizes));
}

}  // namespace

void AddLayoutRules(RuleTable& rules) {
  rules.AddWhole("Const", Constant);
  for (const char* op : {"Identity", "StopGradient"}) {
    rules.AddWhole(op, [](Lowering& l) { l.Output(l.item(0)); });
  }
  for (const char* op : {"Shape", "ShapeN"}) rules.AddMany(op, Shapes);
  rules.Add("Rank", [](Lowering& l) { return CountOf(ShapeOfItem(l, 0)); });
  rules.Add("Size", [](Lowering& l) { return CountOf(l.input(0)); });
  rules.AddMany("BroadcastGradientArgs", AxesToSumOver);
  rules.Add("InvertPermutation", InversePermutation);
  for (const char* op : {"ExpandDims", "Reshape", "Squeeze"}) rules.Add(op, Reshaped);
  rules.Add("Transpose", Transposed);
  rules.Add("ReverseV2", Reversed);
  rules.Add("BroadcastTo", [](Lowering& l) { return Broadcasted(l.input(0), l.indices(1)); });
  rules.Add("Fill", [](Lowering& l) { return Broadcasted(l.input(1), l.indices(0)); });
  rules.Add("OnesLike", [](Lowering& l) {
    return Broadcasted(ScalarLike(l.input(0), l.part() == 0), SizesOf(l.input(0)));
  });
  rules.Add("Tile", [](Lowering& l) { return Emit("Tile", {l.input(0), l.indices(1)}); });
  for (const char* op : {"Pad", "PadV2"}) rules.Add(op, Padded);
  rules.Add("MatrixBandPart", Band);
  rules.Add("Range", Progression);
  rules.Add("OneHot", OneHot);
  rules.Add("ConcatV2", Concatenated);
  rules.Add("Pack", Stacked);
  rules.AddMany("Unpack", Unstack);
  rules.AddMany("Split", CutEvenly);
  rules.AddMany("SplitV", CutBySizes);
}

}  // namespace ug::onnx::writing
