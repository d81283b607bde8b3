// The identity matrix that a Jacobian starts from has rows that are alike but for a few elements.
// Elementwise ops and moves along the rows keep it so. They run on one row and on those elements,
// and the whole array is written only for an op of another kind.

#include <algorithm>
#include <iterator>
#include <numeric>
#include <optional>

#include "backends/cpu/compiler/passes/passes.h"
#include "backends/cpu/compiler/scalar/algebra.h"
#include "core/context/algebra.h"
#include "core/context/evaluator.h"
#include "core/ops/geometry/strided_slice.h"

namespace ug {
namespace {

// An array is worth the trouble from this size on, while at most one element in so many differs.
constexpr int64_t kLeastSparseSize = 1 << 14, kSparseFraction = 16;

struct SparseRows {
  TensorRef row;   // Flat.
  Dims positions;  // In the flat array, ascending.
  TensorRef elements;
};

// Finds where a number occurs in a list.
class Occurrences {
 public:
  explicit Occurrences(const Dims& numbers) : numbers_(numbers), order_(numbers.size()) {
    std::iota(order_.begin(), order_.end(), 0);
    std::ranges::stable_sort(order_, {}, [&](int64_t i) { return numbers[i]; });
  }

  // In ascending order.
  DimSpan Of(int64_t number) const {
    const auto at = [&](int64_t i) { return numbers_[i]; };
    const int64_t* first = std::ranges::lower_bound(order_, number, {}, at);
    return {first, static_cast<size_t>(std::ranges::upper_bound(order_, number, {}, at) - first)};
  }

 private:
  const Dims& numbers_;
  Dims order_;
};

bool ComparesAllPairs(const Graph& graph, const Node& node) {
  if (!node.op.Is("Equal") || !IsStatic(graph, node)) return false;
  const Shape &result = graph.spec(node.outputs[0]).shape,
              &column = graph.spec(node.inputs[0]).shape;
  return result.rank() == 2 && result.size() >= kLeastSparseSize && column == Shape{result[0], 1} &&
         graph.spec(node.inputs[1]).shape.size() == result[1] && result[0] > 1 && result[1] > 1 &&
         kIndices.contains(graph.spec(node.inputs[0]).dtype) &&
         graph.constant(node.inputs[0]) != nullptr && graph.constant(node.inputs[1]) != nullptr;
}

class SparseRewriter : public Emitter {
 public:
  SparseRewriter(GraphBuilder& builder, const Graph& graph)
      : Emitter(builder), graph_(graph), sparse_(graph.values.size()) {}

  // The dense form of each sparse result is emitted too, and is dead unless something needs it.
  Status Visit(const Node& node, Inputs inputs, Outputs& outputs) {
    const auto is_sparse = [&](int id) { return sparse_[id] && !sparse_[id]->positions.empty(); };
    std::optional<SparseRows> result;
    if (ComparesAllPairs(graph_, node)) {
      result = Matches(inputs[0]->Ints(), inputs[1]->Ints());
    } else if (std::ranges::any_of(node.inputs, is_sparse) && node.outputs.size() == 1 &&
               CannotFail(graph_, node) && shape(node.outputs[0]).rank() > 1 &&
               shape(node.outputs[0]).size() > 0) {
      if (node.op.Is("Transpose")) return Transposed(node, *inputs[1], outputs);
      result = node.op.def().elementwise() ? Mapped(node, inputs) : Moved(node, inputs);
    }
    UG_RETURN_IF_ERROR(status());
    if (!result ||
        std::ssize(result->positions) * kSparseFraction > shape(node.outputs[0]).size()) {
      return context().Execute(node.op, inputs, outputs);
    }
    const Shape& whole = shape(node.outputs[0]);
    outputs.push_back(Dense(Reshape(Expr(*this, result->row), Ints(OneRow(whole))), whole,
                            result->positions, result->elements));
    sparse_[node.outputs[0]] = std::move(result);
    return status();
  }

 private:
  const Shape& shape(int id) const { return graph_.spec(id).shape; }
  static Dims OneRow(const Shape& whole) {
    Dims dims = whole.dims();
    dims[0] = 1;
    return dims;
  }
  Expr Flat(const Expr& x) { return Reshape(x, Ints({-1})); }
  Expr Taken(std::vector<Expr> sources, const Dims& picks) {
    if (sources.size() == 1) return GatherV2(sources[0], Ints(picks), Int(0));
    sources.push_back(Int(0));
    return GatherV2(ug::Apply<"ConcatV2">(sources), Ints(picks), Int(0));
  }

  TensorRef Dense(const Expr& rest, const Shape& whole, const Dims& positions,
                  const TensorRef& elements) {
    const Expr dims = Ints(whole.dims()), all = BroadcastTo(rest, dims);
    if (positions.empty()) return all.ref();
    const Expr indices = Ints(positions, {std::ssize(positions), 1});
    return Reshape(ug::Apply<"TensorScatterUpdate">({Flat(all), indices, Expr(*this, elements)}),
                   dims)
        .ref();
  }

  std::optional<SparseRows> Matches(const Dims& column, const Dims& row) {
    const Occurrences in_row(row);
    Dims positions;
    for (size_t i = 0; i < column.size(); ++i) {
      for (const int64_t j : in_row.Of(column[i])) {
        positions.push_back(static_cast<int64_t>(i * row.size()) + j);
      }
      if (positions.size() * kSparseFraction > column.size() * row.size()) return std::nullopt;
    }
    const auto all = [&](bool value, size_t count) {
      return BroadcastTo(Scalar(value, DType::kBool), Ints({static_cast<int64_t>(count)})).ref();
    };
    return SparseRows{all(false, row.size()), positions, all(true, positions.size())};
  }

  // Input `i` as an array of the shape `whole`. Nothing if it is dense and its rows may differ.
  std::optional<SparseRows> RowsOf(const Node& node, Inputs inputs, int i, const Shape& whole) {
    const int id = node.inputs[i];
    if (sparse_[id]) return shape(id) == whole ? sparse_[id] : std::nullopt;
    Expr row(*this, inputs[i]);
    auto& builder = static_cast<GraphBuilder&>(context());
    if (const Node* spread = ProducerIn(builder, *inputs[i]);
        spread != nullptr && spread->op.Is("BroadcastTo")) {
      row = Expr(*this, builder.graph().values[spread->inputs[0]]);
    }
    if (row.rank() > whole.rank() || (row.rank() == whole.rank() && row.shape()[0] != 1))
      return std::nullopt;
    return SparseRows{Flat(BroadcastTo(row, Ints(OneRow(whole)))).ref()};
  }

  std::optional<SparseRows> Mapped(const Node& node, Inputs inputs) {
    const Shape& whole = shape(node.outputs[0]);
    const int64_t width = whole.size() / whole[0];
    std::vector<SparseRows> operands;
    Dims positions;
    for (int i = 0; i < inputs.size(); ++i) {
      std::optional<SparseRows> operand = RowsOf(node, inputs, i, whole);
      if (!operand) return std::nullopt;
      Dims both;
      std::ranges::set_union(positions, operand->positions, std::back_inserter(both));
      positions = std::move(both);
      operands.push_back(*std::move(operand));
    }
    std::vector<Expr> rows, elements;
    for (int i = 0; i < inputs.size(); ++i) {
      const SparseRows& operand = operands[i];
      rows.emplace_back(*this, operand.row);
      if (inputs[i]->size() == 1 || operand.positions.size() == positions.size()) {
        elements.push_back(inputs[i]->size() == 1 ? Flat({*this, inputs[i]})
                                                  : Expr(*this, operand.elements));
        continue;
      }
      Dims picks;
      for (int64_t own = 0; const int64_t position : positions) {
        const bool has = own < std::ssize(operand.positions) && operand.positions[own] == position;
        picks.push_back(has ? width + own++ : position % width);
      }
      std::vector<Expr> sources = {rows.back()};
      if (!operand.positions.empty()) sources.emplace_back(*this, operand.elements);
      elements.push_back(Taken(std::move(sources), picks));
    }
    return SparseRows{Apply(node.op, OperandsOf(rows)).ref(), positions,
                      Apply(node.op, OperandsOf(elements)).ref()};
  }

  // For each element of a row of the result, its position in a zero followed by the rows of the
  // `operands`, which it finds. Nothing unless the op treats all rows alike and keeps them apart.
  std::optional<Dims> Sources(const Node& node, Inputs inputs, std::vector<SparseRows>& operands) {
    const Op& op = node.op;
    const Shape &whole = shape(node.outputs[0]), &first = shape(node.inputs[0]);
    int64_t next = 1;
    // The numbers of the elements in a row of input `i`.
    const auto add = [&](int i, const Shape& as) -> std::optional<Dims> {
      std::optional<SparseRows> operand = as.rank() > 0 && as[0] == whole[0] && as.size() > 0
                                              ? RowsOf(node, inputs, i, as)
                                              : std::nullopt;
      if (!operand) return std::nullopt;
      Dims numbers(operand->row->size());
      std::iota(numbers.begin(), numbers.end(), std::exchange(next, next + std::ssize(numbers)));
      operands.push_back(*std::move(operand));
      return numbers;
    };
    const auto in_rows = [&](const Shape& part, const Dims& strides) {
      return part.rank() > 0 && part[0] == whole[0] && strides[0] == first.size() / whole[0];
    };
    std::optional<Dims> numbers = add(0, first);
    if (!numbers || op.def().reshapes()) return numbers;
    if (const std::optional<Layout> layout = StaticLayout(graph_, node)) {
      if (!in_rows(whole, layout->strides)) return std::nullopt;
      return scalar::Picked(*numbers, scalar::Positions(*layout, OneRow(whole)));
    }
    if (op.Is("TensorStridedSliceUpdate")) {
      const StatusOr<SliceView> view = ResolveStridedSlice(op, whole, inputs, inputs[1]->size());
      const std::optional<Dims> update =
          view.ok() && in_rows(view->shape, view->strides) ? add(4, view->shape) : std::nullopt;
      if (!update) return std::nullopt;
      scalar::Put(*numbers, scalar::Positions({view->offset, view->strides}, OneRow(view->shape)),
                  *update);
      return numbers;
    }
    if (!op.Is("ConcatV2") && !op.Is("Pad")) return std::nullopt;
    Outputs arguments(inputs.begin(), inputs.end()), moved;
    for (int i = 0; i + 1 < inputs.size(); ++i) {
      if (i > 0 && !(numbers = add(i, shape(node.inputs[i])))) return std::nullopt;
      arguments[i] = Tensor::Literal(DType::kInt64, OneRow(shape(node.inputs[i])), *numbers);
    }
    if (!context().evaluator().Execute(op, Borrow(arguments), moved).ok()) return std::nullopt;
    return moved[0]->Ints();
  }

  std::optional<SparseRows> Moved(const Node& node, Inputs inputs) {
    std::vector<SparseRows> operands;
    const std::optional<Dims> sources = Sources(node, inputs, operands);
    if (!sources) return std::nullopt;
    const Occurrences copies(*sources);

    std::vector<Expr> rows = {Flat(Scalar(0, graph_.spec(node.outputs[0]).dtype))}, elements;
    std::vector<std::pair<int64_t, int64_t>> entries;  // A position, and which element goes there.
    int64_t start = 1, element = 0;
    for (const SparseRows& operand : operands) {
      const int64_t width = operand.row->size();
      rows.emplace_back(*this, operand.row);
      if (!operand.positions.empty()) elements.emplace_back(*this, operand.elements);
      for (const int64_t position : operand.positions) {
        for (const int64_t j : copies.Of(start + position % width)) {
          entries.emplace_back(position / width * std::ssize(*sources) + j, element);
        }
        ++element;
      }
      start += width;
    }
    std::ranges::sort(entries);
    SparseRows result = {Taken(std::move(rows), *sources).ref()};
    Dims picks;
    for (const auto& [position, pick] : entries) {
      result.positions.push_back(position);
      picks.push_back(pick);
    }
    if (!picks.empty()) result.elements = Taken(std::move(elements), picks).ref();
    return result;
  }

  // The rows are no longer alike, but the array can be written in its new order at once.
  Status Transposed(const Node& node, Tensor& permutation, Outputs& outputs) {
    const SparseRows& source = sparse_[node.inputs[0]].value();
    const Shape &from = shape(node.inputs[0]), &to = shape(node.outputs[0]);
    const Dims strides = StaticLayout(graph_, node).value().strides, steps = StridesOf(to.dims());
    Dims positions;
    for (const int64_t position : source.positions) {
      int64_t& moved = positions.emplace_back(0);
      for (int axis = 0; axis < to.rank(); ++axis)
        moved += position / strides[axis] % to[axis] * steps[axis];
    }
    const Expr row = Reshape(Expr(*this, source.row), Ints(OneRow(from)));
    outputs.push_back(
        Dense(Transpose(row, Expr(*this, &permutation)), to, positions, source.elements));
    return status();
  }

  const Graph& graph_;
  std::vector<std::optional<SparseRows>> sparse_;  // For each value.
};

}  // namespace

StatusOr<GraphRef> KeepSparse(const Graph& graph, Evaluator& evaluator) {
  const auto starts = [&](const Node& node) { return ComparesAllPairs(graph, node); };
  if (std::ranges::none_of(graph.nodes, starts)) return GraphRef(&graph);
  return Refill(graph, evaluator,
                [](GraphBuilder& builder, const Graph& whole, Inputs arguments, Outputs& results) {
                  SparseRewriter rewriter(builder, whole);
                  const auto visit = [&](GraphBuilder&, const Node& node, Inputs inputs,
                                         Outputs& outputs) {
                    return rewriter.Visit(node, inputs, outputs);
                  };
                  return RewriteInto(builder, whole, arguments, visit, results);
                });
}

}  // namespace ug
