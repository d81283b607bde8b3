#include "backends/cpu/compiler/passes/fusion/tasks.h"

#include <algorithm>

#include "backends/cpu/kernels/elementwise.h"
#include "backends/cpu/routines/copy.h"
#include "core/ops/geometry/reduced_axes.h"
#include "core/passes/node_facts.h"
#include "core/passes/rewrite.h"

namespace ug::fusion {
namespace {

// A larger array is transposed faster by a blocked copy than tile by tile.
constexpr int64_t kLargestFoldedTranspose = 4096;

// Describes the nodes of a graph, in order.
class Describer {
 public:
  explicit Describer(const Graph& graph) : graph_(graph) {
    views_.reserve(graph.values.size());
    for (int id = 0; id < graph.values.size(); ++id) views_.push_back(Itself(id));
  }

  Task Describe(const Node& node) {
    if (node.op.def().source()) return {};
    if (IsPlain(node)) {
      if (const cpu::Primitive primitive = PrimitiveOf(graph_, node)) return Map(primitive, node);
      if (node.op.Is(OpKind::kReduction)) {
        if (std::optional<Task> task = Reduce(node.op.def().reduction, node))
          return *std::move(task);
      } else {
        NoteView(node);
      }
    }
    Task opaque = {Task::Kind::kOpaque};
    for (const int id : node.inputs) opaque.reads.push_back({id, Indexing()});
    return opaque;
  }

 private:
  const Dims& DimsOf(int id) const { return graph_.values[id]->dims(); }
  int64_t SizeOf(int id) const { return graph_.values[id]->size(); }
  Read Itself(int id) const { return {id, Indexing(SizeOf(id))}; }

  // Shape rules further on may rely on what is known of the output's elements.
  bool IsPlain(const Node& node) const {
    return node.outputs.size() == 1 && !node.inputs.empty() && IsStatic(graph_, node) &&
           SizeOf(node.inputs[0]) > 0 && SizeOf(node.outputs[0]) > 0 &&
           graph_.values[node.outputs[0]]->partial_value() == nullptr;
  }

  // The part of value `id` that `layout` selects, read from as far back as possible.
  Read Part(int id, const Layout& layout, DimSpan dims) const {
    if (std::optional<Indexing> part = views_[id].indexing.Select(DimsOf(id), layout, dims)) {
      return {views_[id].value, *std::move(part)};
    }
    return {id, *Itself(id).indexing.Select(DimsOf(id), layout, dims)};
  }

  // Value `id` as an operand for the shape of `like`, evenly spaced along each of its axes.
  Read Spread(int id, const Tensor& like) const {
    if (SizeOf(id) == like.size() && views_[id].indexing.IsConsecutive()) return views_[id];
    return Part(id, {0, BroadcastStrides(DimsOf(id), like.rank())}, like.dims());
  }

  void NoteView(const Node& node) {
    const std::optional<Layout> layout = StaticLayout(graph_, node);
    if (!layout) return;
    const int id = node.outputs[0];
    Read view = node.op.def().reshapes() ? views_[node.inputs[0]]
                                         : Part(node.inputs[0], *layout, DimsOf(id));
    if (node.op.Is("Transpose") && SizeOf(id) > kLargestFoldedTranspose &&
        std::abs(view.indexing.axes()[0].stride) > 1) {
      return;
    }
    views_[id] = std::move(view);
  }

  Task Map(const cpu::Primitive& primitive, const Node& node) const {
    const Tensor& result = *graph_.values[node.outputs[0]];
    Task map = {.kind = Task::Kind::kMap, .size = result.size(), .primitive = primitive};
    for (const int id : node.inputs) map.reads.push_back(Spread(id, result));
    return map;
  }

  // Nothing unless the reduced axes all lead or all trail, apart from those of size 1.
  std::optional<Task> Reduce(Reduction reduction, const Node& node) const {
    const Tensor* axes = graph_.constant(node.inputs[1]);
    if (axes == nullptr || IsComplex(graph_.spec(node.inputs[0]).dtype)) return std::nullopt;
    const int input = node.inputs[0];
    const Dims& dims = DimsOf(input);
    const AxisSet reduced = AxisSetOf(axes->Ints(), static_cast<int>(dims.size()));
    absl::InlinedVector<bool, 3> runs;
    for (int i = 0; i < dims.size(); ++i) {
      if (dims[i] != 1 && (runs.empty() || runs.back() != reduced[i])) runs.push_back(reduced[i]);
    }
    const int64_t size = SizeOf(input), kept = SizeOf(node.outputs[0]);
    if (runs.size() > 2 || kept == size) return std::nullopt;
    Task task = {Task::Kind::kReduce, {Spread(input, *graph_.values[input])}, size, {}, reduction};
    if (runs.size() == 2) {
      task.over = runs[0] ? Over::kLeading : Over::kTrailing;
      task.cols = runs[0] ? kept : size / kept;
    }
    return task;
  }

  const Graph& graph_;
  std::vector<Read> views_;  // For each value.
};

}  // namespace

Tasks::Tasks(const Graph& source)
    : graph(source), readers(source.values.size()), is_result(source.values.size()) {
  Describer describer(graph);
  of_node.reserve(graph.nodes.size());
  for (const Node& node : graph.nodes) of_node.push_back(describer.Describe(node));
  for (const int id : graph.results) {
    if (id != kNoValue) is_result[id] = true;
  }
  const auto is_read = [&](int id) { return is_result[id] || !readers[id].empty(); };
  for (int n = static_cast<int>(of_node.size()) - 1; n >= 0; --n) {
    const Node& node = graph.nodes[n];
    if (std::ranges::none_of(node.outputs, is_read) && !IsStateful(node.op)) of_node[n] = {};
    for (int i = 0; i < of_node[n].reads.size(); ++i) {
      readers[of_node[n].reads[i].value].push_back({n, i});
    }
  }
}

}  // namespace ug::fusion
