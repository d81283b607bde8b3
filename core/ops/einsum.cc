// Einsum, as transposes, sums and one batch of matrix products.

#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "core/context/op_builder.h"
#include "core/ops/geometry/broadcasting.h"
#include "core/ops/geometry/einsum_equation.h"
#include "core/ops/geometry/vectors.h"

namespace ug {
namespace {

// Labels as EinsumEquation has them. Codes below the ellipsis name the axes that the expansion
// adds.
using Labels = std::string;
constexpr char kRows = 1, kColumns = 2, kFirstCopy = 3;

bool Has(const Labels& labels, char label) { return absl::StrContains(labels, label); }

// Those of `labels` that are, or are not, among `others`, in their own order.
Labels Common(Labels labels, const Labels& others) {
  std::erase_if(labels, [&](char label) { return !Has(others, label); });
  return labels;
}

Labels Without(Labels labels, const Labels& others) {
  std::erase_if(labels, [&](char label) { return Has(others, label); });
  return labels;
}

// The axis at `position` of a term. After an ellipsis it is negative, counting from the end.
int64_t AxisAt(const Labels& labels, size_t position) {
  return static_cast<int64_t>(labels.find(kEllipsis) < position ? position - labels.size()
                                                                : position);
}

// What the inputs say about the size of each label and about the axes that an ellipsis covers.
class LabelSizes {
 public:
  LabelSizes() { sizes_.fill(kUnknown); }

  Status Bind(const Inference& s, int i, const Labels& labels) {
    const Shape& shape = s.shape(i);
    const bool open = Has(labels, kEllipsis);
    const int labelled = static_cast<int>(labels.size()) - (open ? 1 : 0);
    UG_RETURN_IF_ERROR(s.RequireRank(i, labelled, open ? kMaxRank : labelled));
    for (size_t position = 0; position < labels.size(); ++position) {
      const char label = labels[position];
      if (label == kEllipsis) {
        const Shape covered =
            shape.ranked() ? Shape(DimSpan(shape.dims()).subspan(position, shape.rank() - labelled))
                           : shape;
        const std::optional<Shape> both = Broadcast(batch_, covered);
        if (!both)
          return s.Error("'...' is ", batch_, " and ", covered, ", which do not broadcast");
        batch_ = *both;
        continue;
      }
      const int64_t size = shape[AxisAt(labels, position)];
      const std::optional<int64_t> both = Unify(sizes_[label], size);
      if (!both) {
        return s.Error("label '", Labels(1, label), "' has size ", sizes_[label], ", but ", size,
                       " in inputs[", i, "], which is ", shape);
      }
      sizes_[label] = *both;
    }
    return OkStatus();
  }

  const Shape& batch() const { return batch_; }

  Shape ShapeOf(const Labels& labels) const {
    if (Has(labels, kEllipsis) && !batch_.ranked()) return batch_;
    Dims dims;
    for (const char label : labels) {
      if (label != kEllipsis) dims.push_back(sizes_[label]);
      if (label == kEllipsis) dims.insert(dims.end(), batch_.dims().begin(), batch_.dims().end());
    }
    return dims;
  }

 private:
  std::array<int64_t, 128> sizes_;
  Shape batch_;
};

Status InferEinsum(Inference& s) {
  const std::string& text = s.op().String("equation");
  const auto wrong = [&](const auto&... what) {
    return s.Error("equation '", absl::CEscape(text), "' ", what...);
  };
  const StatusOr<EinsumEquation> equation = ParseEinsumEquation(text);
  if (!equation.ok()) return wrong(equation.status().message());
  if (equation->inputs.size() != s.num_inputs()) {
    return wrong("has ", equation->inputs.size(), " inputs, but got ", s.num_inputs());
  }
  LabelSizes sizes;
  for (int i = 0; i < s.num_inputs(); ++i)
    UG_RETURN_IF_ERROR(sizes.Bind(s, i, equation->inputs[i]));
  if (sizes.batch().rank() > 0 && !Has(equation->output, kEllipsis)) {
    return wrong("needs '...' in the output for the axes ", sizes.batch());
  }
  return s.Output(s.dtype(0), sizes.ShapeOf(equation->output));
}

// Multiplied out now if the elements are known.
Expr ProductOfSizes(const Expr& sizes) {
  Emitter& e = sizes.emitter();
  if (const std::optional<Dims> known = sizes.Ints()) return e.Ints({Shape(*known).size()});
  return Apply<"Prod">({sizes, e.Int(0)}, {{"keep_dims", true}});
}

// A tensor whose axes have distinct labels.
struct Term {
  Expr value;
  Labels labels;

  // The axes that `wanted` names, as a vector.
  Expr Axes(const Labels& wanted) const {
    Emitter& e = value.emitter();
    const int64_t count = static_cast<int64_t>(labels.size());
    if (value.shape().ranked() || !Has(labels, kEllipsis)) {
      Dims axes;
      for (const char label : wanted) {
        const int64_t axis = AxisAt(labels, labels.find(label));
        const int64_t covered = label == kEllipsis ? value.rank() - count + 1 : 1;
        for (int i = 0; i < covered; ++i) axes.push_back(axis < 0 ? axis + value.rank() : axis + i);
      }
      return e.Ints(axes);
    }
    const Expr rank = RankOf(value);
    std::vector<Expr> parts = {e.Ints({})};
    for (const char label : wanted) {
      const int64_t axis = AxisAt(labels, labels.find(label));
      const Expr first = axis < 0 ? rank + e.Ints({axis}) : e.Ints({axis});
      parts.push_back(label == kEllipsis ? first + Iota(rank - (count - 1)) : first);
    }
    return Joined(parts);
  }

  Expr Sizes(const Labels& wanted) const {
    const Expr axes = Axes(wanted);
    if (std::optional<Dims> sizes = axes.Ints()) {
      for (int64_t& axis : *sizes) axis = value.shape()[axis];
      if (Shape(*sizes).known()) return value.emitter().Ints(*sizes);
    }
    return GatherV2(ShapeOf(value), axes, value.emitter().Int(0));
  }

  Term Arranged(const Labels& order) const {
    return order == labels ? *this : Term{Transpose(value, Axes(order)), order};
  }

  // Sums over the axes whose labels are not among `kept`.
  Term Keeping(const Labels& kept) const {
    const Labels summed = Without(labels, kept);
    return summed.empty() ? *this : Term{Sum(value, Axes(summed)), Common(labels, kept)};
  }

  // A square as large as the axis of `label`, true on its diagonal.
  Expr DiagonalMask(char label) const {
    Emitter& e = value.emitter();
    const Expr positions = Iota(Reshape(Sizes({label}), e.Ints({})));
    return Equal(ExpandDims(positions, e.Int(-1)), positions);
  }
};

// A term's labels made distinct, and for each new label the one that it repeats.
struct Repeats {
  explicit Repeats(Labels labels) : distinct(std::move(labels)) {
    for (size_t i = 0; i < distinct.size(); ++i) {
      if (distinct.find(distinct[i]) == i) continue;
      const char copy = static_cast<char>(kFirstCopy + copies.size());
      copies.push_back({std::exchange(distinct[i], copy), copy});
    }
  }

  Labels distinct;
  std::vector<Labels> copies;  // Pairs of a label and its copy.
};

// A label that an input repeats reads a diagonal.
Term TakeDiagonals(const Expr& input, const Labels& labels) {
  const Repeats repeats(labels);
  Term term{input, repeats.distinct};
  for (const Labels& pair : repeats.copies) {
    const Labels others = Without(term.labels, pair);
    term.value = IfSameSizes(term.value, term.Sizes({pair[0]}), term.Sizes({pair[1]}));
    term = term.Arranged(others + pair);
    term.value = Select(term.DiagonalMask(pair[0]), term.value, ScalarLike(input, 0));
    term = term.Keeping(others + pair[0]);
  }
  return term;
}

// A label that the output repeats writes a diagonal, with zeros elsewhere.
Expr PlaceDiagonals(Term term, const Labels& labels) {
  const Repeats repeats(labels);
  for (const Labels& pair : repeats.copies) {
    term = term.Arranged(Without(term.labels, pair) + pair[0]);
    const Expr column = ExpandDims(term.value, term.value.emitter().Int(-1));
    term = {Select(term.DiagonalMask(pair[0]), column, ScalarLike(column, 0)),
            term.labels + pair[1]};
  }
  return term.Arranged(repeats.distinct).value;
}

struct Matrices {
  Expr value;
  bool transposed;
};

// Merges the axes of `rows` and those of `columns`, without moving elements if a flag will do.
Matrices AsMatrices(const Term& term, const Labels& batch, Labels rows, Labels columns) {
  const Labels own_batch = Common(batch, term.labels);
  // The flag would conjugate complex numbers.
  const bool transposed = !IsComplex(term.value.dtype()) &&
                          term.labels != own_batch + rows + columns &&
                          term.labels == own_batch + columns + rows;
  if (transposed) std::swap(rows, columns);
  const Expr arranged = term.Arranged(own_batch + rows + columns).value;
  if (rows.size() == 1 && columns.size() == 1) return {arranged, transposed};
  const Expr shape = Joined({term.Sizes(own_batch), ProductOfSizes(term.Sizes(rows)),
                             ProductOfSizes(term.Sizes(columns))});
  return {Reshape(arranged, shape), transposed};
}

// Multiplies two terms and sums over the labels that they share and `output` lacks.
Term Contract(const Term& a, const Term& b, const Labels& output) {
  const Labels ellipsis = Common({kEllipsis}, output);
  const Labels shared = Without(Common(a.labels, b.labels), ellipsis);
  const Labels batch = ellipsis + Common(shared, output), inner = Without(shared, output);
  const Labels rows = Without(a.labels, batch + inner), columns = Without(b.labels, batch + inner);
  const Matrices x = AsMatrices(a, batch, rows, inner), y = AsMatrices(b, batch, inner, columns);
  Expr product = inner.empty()
                     ? x.value * y.value
                     : Apply<"BatchMatMulV2">({x.value, y.value},
                                              {{"adj_x", x.transposed}, {"adj_y", y.transposed}});
  if (rows.size() != 1 || columns.size() != 1) {
    const Term merged{product, batch + kRows + kColumns};
    product = Reshape(product, Joined({merged.Sizes(batch), a.Sizes(rows), b.Sizes(columns)}));
  }
  return {product, batch + rows + columns};
}

Expr Einsum(Expansion& e) {
  StatusOr<EinsumEquation> equation = ParseEinsumEquation(e.op().String("equation"));
  if (!equation.ok()) return e.Fail(equation.status());
  std::vector<Labels>& inputs = equation->inputs;
  Labels& output = equation->output;
  // An ellipsis on one side only covers no axes.
  if (!Has(output, kEllipsis) || !Has(inputs.front() + inputs.back(), kEllipsis)) {
    for (Labels* labels : {&inputs.front(), &inputs.back(), &output})
      std::erase(*labels, kEllipsis);
  }
  Term a = TakeDiagonals(e.input(0), inputs[0]);
  if (inputs.size() == 1) return PlaceDiagonals(a.Keeping(output), output);
  const Term b = TakeDiagonals(e.input(1), inputs[1]);
  const Labels shared = Without(Common(a.labels, b.labels), {kEllipsis});
  a.value = IfSameSizes(a.value, a.Sizes(shared), b.Sizes(shared));
  const Term left = a.Keeping(output + b.labels), right = b.Keeping(output + a.labels);
  // The operand whose own labels come first in the output goes left, which often saves a transpose.
  const Labels free = Without(output, Common(a.labels, b.labels));
  const bool swap = !free.empty() && Has(b.labels, free.front());
  return PlaceDiagonals(swap ? Contract(right, left, output) : Contract(left, right, output),
                        output);
}

}  // namespace

void AddEinsumOps(OpList& ops) {
  ops.Add(
         "Einsum",
         "A contraction of one or two tensors in Einstein's notation, such as \"...ij,jk->...ik\". "
         "Labels that the output lacks are summed, a repeated label is a diagonal, and the axes "
         "under \"...\" broadcast.")
      .InputList("inputs", kNumbers)
      .Output("output")
      .Attribute("equation", AttrKind::kString)
      .Infer(InferEinsum)
      .Composite(Einsum);
}

}  // namespace ug
