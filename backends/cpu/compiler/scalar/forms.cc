#include "backends/cpu/compiler/scalar/forms.h"

#include <algorithm>

#include "backends/cpu/kernels/elementwise.h"
#include "backends/cpu/scalar/program.h"
#include "core/ops/geometry/strided_slice.h"
#include "core/passes/node_facts.h"

namespace ug::scalar {
namespace {

// Beyond these, loops are faster than an instruction for each packet.
constexpr int64_t kMostElements = 1024, kMostProducts = 8192, kMostFactored = 256;
// The least length of a batch, and the most elements of an example.
constexpr int64_t kLeastBatch = 96, kMostInExample = 64;

// Whether the node, whose outputs are batched, makes each example of that example alone.
bool KeepsExamplesApart(const Graph& graph, const Node& node, int64_t batch) {
  const Op& op = node.op;
  const Shape& result = graph.spec(node.outputs[0]).shape;
  const auto in = [&](int i) -> const Shape& { return graph.spec(node.inputs[i]).shape; };
  const auto batched = [&](int i) { return IsBatched(in(i), batch); };
  const auto is_first = [&](int64_t axis) { return axis == 0 || axis == -in(0).rank(); };
  const auto axes = [&](int i) { return graph.constant(node.inputs[i])->Ints(); };
  const auto stays_in_rows = [&](const Shape& part, const Dims& strides) {
    return IsBatched(part, batch) && strides[0] == (batched(0) ? in(0).size() / batch : 0);
  };
  const Form form = FormOf(graph, node, batch);
  if (form == Form::kElementwise) return true;
  if (form == Form::kReduction || form == Form::kCumulative || form == Form::kPosition) {
    return batched(0) && std::ranges::none_of(axes(1), is_first);
  }
  if (form == Form::kProduct || form == Form::kFactorisation) {
    const auto is_stack = [&](int i) { return !batched(i) || in(i).rank() == result.rank(); };
    if (result.rank() > 2) return is_stack(0) && is_stack(static_cast<int>(node.inputs.size()) - 1);
    return form == Form::kProduct && !op.Bool("transpose_a") && !op.Bool("adj_x") && !batched(1);
  }
  if (form != Form::kMove) return false;
  if (op.def().reshapes()) return batched(0);
  if (const std::optional<Layout> layout = StaticLayout(graph, node)) {
    return stays_in_rows(result, layout->strides);
  }
  if (op.Is("TensorStridedSliceUpdate")) {
    TensorPointers bounds = graph.Tensors(node.inputs);
    const StatusOr<SliceView> view = ResolveStridedSlice(op, result, bounds, in(1).size());
    return view.ok() && stays_in_rows(view->shape, view->strides);
  }
  if (op.Is("GatherV2")) return batched(0) && !batched(1) && !is_first(axes(2)[0]);
  // These can leave the length of the first axis as it is only by leaving that axis alone.
  const bool joins = op.Is("ConcatV2") || (op.Is("Pack") && node.inputs.size() < kLeastBatch);
  for (int i = 0; joins && i < node.inputs.size() - op.Is("ConcatV2"); ++i) {
    if (!batched(i)) return false;
  }
  return joins || (batched(0) && (op.Is("Pad") || op.Is("PadV2") || op.Is("Tile") ||
                                  (op.Is("MatrixBandPart") && result.rank() > 2)));
}

// A plan spends some time on each op whatever its size, and little on an
// element.
int64_t WorthAlone(const Graph& graph, const Node& node) {
  constexpr int64_t kEachOp = 40, kBytesPerOp = 128, kEachOpOnTensors = 200;
  const OpDef& def = node.op.def();
  if (def.reshapes()) return 0;
  int64_t bytes = 0;
  for (const ValueIds* ids : {&node.inputs, &node.outputs}) {
    for (const int id : *ids) {
      const Tensor& value = *graph.values[id];
      if (IsSmall(value.spec())) bytes = std::max(bytes, static_cast<int64_t>(value.bytes()));
    }
  }
  const bool fuses = def.elementwise() || def.views() || def.kind == OpKind::kReduction;
  return fuses ? kEachOp + bytes / kBytesPerOp : kEachOpOnTensors + 4 * bytes / kBytesPerOp;
}

// A plan is quick along dense arrays, but takes its time over each short row.
int64_t WorthInBatch(const Graph& graph, const Node& node, int64_t batch, int lanes) {
  constexpr int64_t kEachRow = 5, kEachMatrix = 100;
  const OpDef& def = node.op.def();
  if (def.reshapes()) return 0;
  const int64_t size = graph.values[node.outputs[0]]->size() / batch;
  int64_t most = size, uneven = 0;
  for (const int id : node.inputs) {
    const Tensor& input = *graph.values[id];
    if (!IsBatched(input.shape(), batch)) continue;
    most = std::max(most, input.size() / batch);
    uneven += input.size() / batch != size || !def.elementwise();
  }
  const Form form = FormOf(graph, node, batch);
  if (form == Form::kProduct || form == Form::kFactorisation) {
    const int64_t terms = graph.spec(node.inputs[0]).shape[-1];
    const bool stacked = graph.spec(node.inputs.back()).shape.rank() > 2;
    return size * terms + lanes * (stacked ? kEachMatrix : kEachRow);
  }
  const int64_t dense = most * static_cast<int64_t>(SizeOf(graph.spec(node.outputs[0]).dtype)) / 8;
  return dense + uneven * lanes * (def.kind == OpKind::kReduction ? 1 : kEachRow);
}

}  // namespace

Form FormOf(const Graph& graph, const Node& node, int64_t batch) {
  const Op& op = node.op;
  const auto fits = [&](int id) { return kLaneDTypes.contains(graph.spec(id).dtype); };
  if (op.def().stateful || op.CallsOut() || node.inputs.empty() || !IsStatic(graph, node) ||
      !std::ranges::all_of(node.inputs, fits) || !std::ranges::all_of(node.outputs, fits)) {
    return Form::kNone;
  }
  const Shape& first = graph.spec(node.inputs[0]).shape;
  const auto is_known = [&](int i) { return graph.constant(node.inputs[i]) != nullptr; };
  const auto size_of = [&](int id) {
    const Shape& shape = graph.spec(id).shape;
    return IsBatched(shape, batch) ? shape.size() / batch : shape.size();
  };
  const bool small = size_of(node.inputs[0]) <= kMostElements;
  if (op.def().elementwise()) return PrimitiveOf(graph, node) ? Form::kElementwise : Form::kNone;
  if (op.Is("GatherV2") || op.Is("GatherNd")) {
    if (small && HasConstantIndices(graph, node)) return Form::kMove;
    return op.Is("GatherNd") || (is_known(2) && op.Int("batch_dims") == 0) ? Form::kGatherRows
                                                                           : Form::kNone;
  }
  const auto is_native = [&](int id) { return cpu::kNative.contains(graph.spec(id).dtype); };
  if (!op.def().moves() && !std::ranges::all_of(node.outputs, is_native)) return Form::kNone;
  if ((op.Is("TensorScatterAdd") || op.Is("TensorScatterUpdate")) && !(small && is_known(1))) {
    return Form::kScatterRows;
  }
  if (!HasConstantIndices(graph, node)) return Form::kNone;
  if (op.Is("TensorScatterAdd") || op.Is("ScatterNd")) return Form::kScatterAdd;
  if (op.Is(OpKind::kReduction)) return first.size() > 0 ? Form::kReduction : Form::kNone;
  if (op.Is("ArgMax") || op.Is("ArgMin")) {
    const bool quick = (kQuickDTypes - DType::kBool).contains(graph.spec(node.inputs[0]).dtype);
    return quick && first.size() > 0 ? Form::kPosition : Form::kNone;
  }
  if (op.Is("Cumsum") || op.Is("Cumprod")) return Form::kCumulative;
  if (op.Is("MatMul") || op.Is("BatchMatMulV2")) {
    const int64_t terms = first[op.Bool("transpose_a") || op.Bool("adj_x") ? -2 : -1];
    const int64_t sums = size_of(node.outputs[0]);
    return sums <= kMostProducts / std::max<int64_t>(terms, 1) ? Form::kProduct : Form::kNone;
  }
  if (op.Is("Cholesky") || op.Is("MatrixTriangularSolve") || op.Is("Lu")) {
    const int64_t size = std::max(size_of(node.inputs[0]), size_of(node.outputs[0]));
    const bool empty = graph.spec(node.outputs[0]).shape.size() == 0;
    return !empty && size <= kMostFactored ? Form::kFactorisation : Form::kNone;
  }
  return op.def().moves() ? Form::kMove : Form::kNone;
}

bool IsSmall(const TensorSpec& spec) {
  return spec.is_static() && spec.shape.size() <= kMostElements && kLaneDTypes.contains(spec.dtype);
}

bool IsSmallWork(const Graph& graph, const Node& node) {
  const Form form = FormOf(graph, node);
  const auto is_small = [&](int id) { return IsSmall(graph.spec(id)); };
  return form != Form::kNone && form != Form::kScatterRows &&
         std::all_of(node.inputs.begin() + (form == Form::kGatherRows), node.inputs.end(),
                     is_small) &&
         std::ranges::all_of(node.outputs, is_small);
}

int64_t BatchOf(const Graph& graph, const Node& node) {
  if (node.outputs.empty() || !IsStatic(graph, node)) return 0;
  const Shape& result = graph.spec(node.outputs[0]).shape;
  const int64_t batch = result.rank() > 0 ? result[0] : 0;
  if (batch < kLeastBatch) return 0;
  const auto is_examples = [&](int id) {
    const Shape& shape = graph.spec(id).shape;
    return IsBatched(shape, batch) && shape.size() > 0 && shape.size() <= batch * kMostInExample;
  };
  const auto fits = [&](int id) {
    return IsBatched(graph.spec(id).shape, batch) ? is_examples(id) : IsSmall(graph.spec(id));
  };
  const bool apart = std::ranges::all_of(node.outputs, is_examples) &&
                     std::ranges::all_of(node.inputs, fits) &&
                     KeepsExamplesApart(graph, node, batch);
  return apart ? batch : 0;
}

int64_t WorthOf(const Graph& graph, const Node& node, int64_t batch, int lanes) {
  return batch > 0 ? WorthInBatch(graph, node, batch, lanes) : WorthAlone(graph, node);
}

}  // namespace ug::scalar
