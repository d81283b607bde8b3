// Sums of products that go beyond Einsum: over numbered axes, and of any number of tensors.

#include <algorithm>

#include "absl/strings/escaping.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "core/context/op_builder.h"
#include "core/ops/geometry/einsum_equation.h"
#include "core/ops/geometry/vectors.h"

namespace ug {
namespace {

Expr Tensordot(Expansion& e) {
  const Dims &of_a = e.op().Ints("axes_a"), &of_b = e.op().Ints("axes_b");
  if (of_a.size() != of_b.size())
    return e.Error("lengths differ: axes_a is ", of_a, ", axes_b is ", of_b);
  const Expr a = Permuted(e.input(0), AxisOrder(e, e.input(0), {}, of_a));
  const Expr b = Permuted(e.input(1), AxisOrder(e, e.input(1), of_b, {}));
  const Expr zero = e.Int(0), summed = e.Int(std::ssize(of_a)),
             kept = Plus(RankOf(a), -std::ssize(of_a));
  Expr left = RequireEqual(e, a, From(ShapeOf(a), kept), Before(ShapeOf(b), summed),
                           "the summed axes must have the same sizes, but have");
  const auto as_matrix = [&](const Expr& x, const Expr& cut) {
    return Reshape(x, Vector({Extent(x, zero, cut), Extent(x, cut, RankOf(x))}));
  };
  if (!e.ok()) return left;
  return Reshape(Apply<"MatMul">({as_matrix(left, kept), as_matrix(b, summed)}),
                 Joined({Before(ShapeOf(a), kept), From(ShapeOf(b), summed)}));
}

// An operand, with labels as EinsumEquation has them.
struct Factor {
  Expr value;
  std::string labels;

  // Those that have the label; none if the labels do not fit the rank, which Einsum then reports.
  Dims Axes(char label) const {
    const int64_t count = std::ssize(labels), open = std::ranges::count(labels, kEllipsis);
    Dims axes;
    if (value.shape().ranked() && (open > 0 ? value.rank() < count - 1 : value.rank() != count))
      return axes;
    for (int64_t i = 0; i < count; ++i) {
      if (labels[i] == label) axes.push_back(labels.find(kEllipsis) < i ? i - count : i);
    }
    return axes;
  }
};

// Stretches the axes of size 1 that have the label to its size in the other factors.
void Stretch(Expansion& e, std::vector<Factor>& factors, char label) {
  const Expr one = e.Int(1);
  Expr common;
  int holders = 0;
  for (const Factor& factor : factors) {
    const Dims axes = factor.Axes(label);
    if (axes.empty()) continue;
    const Expr size = SizeAt(factor.value, axes[0]);
    const bool decides = holders++ == 0 || factor.value.shape()[axes[0]] > 1;
    common = decides ? size : Select(Equal(common, one), size, common);
  }
  if (holders < 2 || common.Ints() == Dims{1}) return;
  for (auto& [x, labels] : factors) {
    const Dims axes = Factor{x, labels}.Axes(label);
    if (axes.empty() || (x.shape()[axes[0]] != 1 && x.shape()[axes[0]] != kUnknown)) continue;
    // All by one factor, so that a diagonal whose sizes differ is still refused.
    const Expr times = Select(Equal(SizeAt(x, axes[0]), one), common, one);
    Expr sizes = ShapeOf(x);
    for (const int64_t axis : axes) {
      const Expr place = Reshape(FrontAxis(x, e.Int(axis)), e.Ints({1, 1}));
      sizes = Apply<"TensorScatterUpdate">({sizes, place, Vector({SizeAt(x, axis) * times})});
    }
    x = BroadcastTo(x, sizes);
  }
}

std::string Spelled(const std::string& labels) {
  return absl::StrReplaceAll(labels, {{".", "..."}});
}

Expr Contract(Expansion& e) {
  const std::string text = absl::StrReplaceAll(e.op().String("equation"), {{" ", ""}});
  const std::vector<std::string> sides = absl::StrSplit(text, absl::MaxSplits("->", 1));
  const std::vector<std::string> terms = absl::StrSplit(sides[0], ',');
  const auto wrong = [&](const auto&... what) {
    return e.Error("equation '", absl::CEscape(text), "' ", what...);
  };
  if (terms.size() != e.num_inputs())
    return wrong("has ", terms.size(), " operands, not ", e.num_inputs());
  std::vector<Factor> factors;
  std::string later;  // The labels of the factors that have yet to be multiplied.
  for (int i = 0; i < e.num_inputs(); ++i) {
    const StatusOr<EinsumEquation> parsed = ParseEinsumEquation(terms[i] + "->");
    if (!parsed.ok()) return wrong(parsed.status().message());
    factors.push_back({e.input(i), parsed->inputs[0]});
    later += parsed->inputs[0];
  }
  // In the order of their codes, in which the ellipsis is first.
  std::string distinct = later;
  std::ranges::sort(distinct);
  distinct.erase(std::unique(distinct.begin(), distinct.end()), distinct.end());
  std::string output;
  for (const char label : distinct) {
    if (label != kEllipsis) Stretch(e, factors, label);
    if (label == kEllipsis || std::ranges::count(later, label) == 1) output += label;
  }
  output = sides.size() > 1 ? sides[1] : Spelled(output);

  Factor product = factors[0];
  if (factors.size() == 1)
    return Apply<"Einsum">({product.value}, {{"equation", Message(terms[0], "->", output)}});
  later.erase(0, product.labels.size());
  for (size_t i = 1; i < factors.size(); ++i) {
    const std::string both = product.labels + "," + factors[i].labels;
    later.erase(0, factors[i].labels.size());
    std::string kept = both.find(kEllipsis) == std::string::npos ? "" : ".";
    for (const char label : both) {
      const bool needed = label != ',' && (later + output).find(label) != std::string::npos;
      if (needed && kept.find(label) == std::string::npos) kept += label;
    }
    const std::string step =
        Message(Spelled(both), "->", i + 1 < factors.size() ? Spelled(kept) : output);
    product = {Apply<"Einsum">({product.value, factors[i].value}, {{"equation", step}}), kept};
  }
  return product.value;
}

}  // namespace

void AddContractionOps(OpList& ops) {
  ops.Add("Tensordot",
          "Sums products over axis axes_a[i] of a and axis axes_b[i] of b, for every i. The result "
          "has the other axes of a, and then those of b.")
      .Input("a", kNumbers)
      .Input("b", kNumbers)
      .Output("output")
      .Attribute("axes_a", AttrKind::kInts)
      .Attribute("axes_b", AttrKind::kInts)
      .Composite(Tensordot);

  ops.Add("Contract",
          "Einsum as NumPy has it. Any number of tensors are multiplied from left to right, and an "
          "axis of size 1 broadcasts against its label's size in the others. Without \"->\" the "
          "output has the labels that occur once, in alphabetical order.")
      .InputList("inputs", kNumbers)
      .Output("output")
      .Attribute("equation", AttrKind::kString)
      .Composite(Contract);
}

}  // namespace ug
