// Ops that read or write where other tensors point, and those that find such places.

#include <algorithm>
#include <cmath>
#include <map>

#include "core/base/limits.h"
#include "formats/onnx/import/axes.h"

namespace ug::onnx::reader {
namespace {

Expr GatherRule(Translation& t) {
  const Expr x = t.input(0);
  const int axis = t.AxisAttr(x);
  return GatherV2(x, Wrapped(t.input(1), SizeAt(x, axis)), t.Int(axis));
}

// For each element of `places` its own position along the first `count` axes.
Exprs OwnCoordinates(Translation& t, const Expr& places, int count) {
  Exprs coordinates;
  for (int i = 0; i < count; ++i) {
    coordinates.push_back(
        BroadcastTo(Ramp(SizeAt(places, i), t.Rank(places) - 1 - i), ShapeOf(places)));
  }
  return coordinates;
}

// The index vectors that have the elements of input 1 for `axis`, and their positions for the rest.
Expr ElementIndices(Translation& t) {
  const Expr x = t.input(0), indices = t.input(1);
  const int axis = t.Axis(t.IntAttr("axis", 0), x);
  Exprs coordinates = OwnCoordinates(t, indices, t.Rank(indices, x.rank(), x.rank()));
  coordinates[axis] = Wrapped(indices, SizeAt(x, axis));
  return Stack(coordinates, -1);
}

// Input 1 as index vectors into input 0, after its first `batch` axes.
Expr SliceIndices(Translation& t, int64_t batch) {
  const Expr indices = t.input(1);
  const Expr sizes = Part(ShapeOf(t.input(0)), 0, t.Int(batch), SizeAt(indices, -1) + t.Int(batch));
  Expr wrapped = Wrapped(indices, sizes);
  if (batch == 0) return wrapped;
  Exprs parts = OwnCoordinates(t, Part(wrapped, -1, 0, 1), t.Axis(batch, indices));
  parts.push_back(wrapped);
  return Concat(parts, -1);
}

Expr Scattered(Translation& t, const Expr& indices) {
  const std::string_view how = t.Choice("reduction", {"none", "add", "mul", "max", "min"});
  const OpDef& def = how == "add"   ? Def<"TensorScatterAdd">()
                     : how == "mul" ? Def<"TensorScatterMul">()
                     : how == "max" ? Def<"TensorScatterMax">()
                     : how == "min" ? Def<"TensorScatterMin">()
                                    : Def<"TensorScatterUpdate">();
  return t.Apply(Op(def), {t.input(0), indices, t.input(2)});
}

Expr ScatterElementsRule(Translation& t) { return Scattered(t, ElementIndices(t)); }

Expr TensorScatterRule(Translation& t) {
  const Expr cache = t.input(0), update = t.input(1);
  const int axis = t.Axis(t.IntAttr("axis", -2), cache);
  if (axis == 0) t.Reject("axis must not be that of the batch");
  Expr places = Iota(SizeAt(update, axis));
  if (t.has(2)) places = places + Trailed(AsIndex(t.input(2)), axis);
  if (t.Choice("mode", {"linear", "circular"}) == "circular")
    places = FloorMod(places, SizeAt(cache, axis));
  places = BroadcastTo(places, Part(ShapeOf(update), 0, 0, axis + 1));
  Exprs coordinates = OwnCoordinates(t, places, axis);
  coordinates.push_back(places);
  return Apply<"TensorScatterUpdate">({cache, Stack(coordinates, -1), update});
}

Expr OneHotRule(Translation& t) {
  const Expr depth = AsIndex(t.scalar(1)), values = t.input(2);
  t.Expect(values.dtype());
  const Expr hot = Apply<"OneHot">(
      {Wrapped(t.input(0), depth), Cast(depth, DType::kInt32), At(values, 0, 1), At(values, 0, 0)});
  return Moved(t, hot, -1, t.IntAttr("axis", -1));
}

Expr CompressRule(Translation& t) {
  const Expr x = t.HasAttr("axis") ? t.input(0) : Flat(t.input(0));
  return GatherV2(x, Flat(Apply<"Where">({Flat(t.input(1))})), t.Int(t.IntAttr("axis", 0)));
}

// The slices of `x` along `axis` as keys that order as they do, with NaN last.
std::vector<std::vector<std::pair<bool, long double>>> SliceKeys(const Tensor& x, int64_t count,
                                                                 int64_t inner) {
  std::vector<std::vector<std::pair<bool, long double>>> keys(count);
  for (int64_t i = 0; i < x.size(); ++i) {
    long double value = 0;
    if (IsFloat(x.dtype())) {
      value = x.FloatAt(i);
    } else {
      value = x.dtype() == DType::kUint64 ? static_cast<long double>(x.data<uint64_t>()[i])
                                          : static_cast<long double>(x.IntAt(i));
    }
    keys[i / inner % count].emplace_back(std::isnan(value), std::isnan(value) ? 0 : value);
  }
  return keys;
}

// The places are found here, and the values then gathered, which gives them their gradient.
void UniqueRule(Translation& t) {
  const Expr x = t.input();
  const bool whole = !t.HasAttr("axis");
  if (!kReals.contains(x.dtype())) t.Reject("its input is ", x.dtype());
  t.Expect(x.dtype(), whole ? 1 : x.rank());
  for (int k = 1; k < 4; ++k) t.Expect(DType::kInt64, 1);
  const Tensor& elements = t.Elements(x);
  const int axis = whole ? 0 : t.Axis(t.IntAttr("axis"), x);
  const int64_t count = whole ? elements.size() : elements.dims()[axis];
  if (elements.size() == 0 && count > kMaxOutputs) t.Reject("it has ", count, " empty slices");
  const auto keys =
      SliceKeys(elements, count, whole ? 1 : Product(DimSpan(elements.dims()).subspan(axis + 1)));

  const auto by_key = [&](int64_t a, int64_t b) { return keys[a] < keys[b]; };
  std::map<int64_t, Dims, decltype(by_key)> groups(by_key);
  for (int64_t i = 0; i < count; ++i) groups[i].push_back(i);
  Dims firsts, inverse(count), counts;
  for (const auto& group : groups) firsts.push_back(group.first);
  if (!t.Flag("sorted", true)) std::ranges::sort(firsts);
  for (const int64_t first : firsts) {
    for (const int64_t i : groups[first]) inverse[i] = std::ssize(counts);
    counts.push_back(std::ssize(groups[first]));
  }
  t.OutputAll({GatherV2(whole ? Flat(x) : x, t.Ints(firsts), t.Int(axis)), t.Ints(firsts),
               t.Ints(inverse), t.Ints(counts)});
}

}  // namespace

void AddIndexingRules(Rules& rules) {
  rules.Add("Gather", GatherRule);
  rules.Add("GatherElements",
            [](Translation& t) { return GatherNd(t.input(0), ElementIndices(t)); });
  rules.Add("GatherND", [](Translation& t) {
    return GatherNd(t.input(0), SliceIndices(t, t.CountAttr("batch_dims", 0, 0)));
  });
  rules.Add("Scatter", ScatterElementsRule);
  rules.Add("ScatterElements", ScatterElementsRule);
  rules.Add("ScatterND", [](Translation& t) { return Scattered(t, SliceIndices(t, 0)); });
  rules.Add("TensorScatter", TensorScatterRule);
  rules.Add("OneHot", OneHotRule).Fixed({2});
  rules.Add("Compress", CompressRule);
  rules.Add("NonZero", [](Translation& t) {
    return Reordered(Apply<"Where">({t.input()}), {1, 0});
  });
  rules.Add("Unique", UniqueRule);
}

}  // namespace ug::onnx::reader
