// Saves passes over whole images: a convolution applies its bias and Relu as it stores, and
// MaxPool's gradient passes through the Relu in front of the pool.

#include "backends/cpu/compiler/passes/passes.h"
#include "backends/cpu/compiler/passes/patterns.h"
#include "backends/cpu/compiler/products/packed_constants.h"
#include "backends/cpu/routines/convolution.h"
#include "backends/cpu/routines/pooling.h"
#include "core/context/evaluator.h"
#include "core/ops/geometry/window.h"

namespace ug {
namespace {

class WindowFusion {
 public:
  explicit WindowFusion(const Graph& graph) : graph_(graph), patterns_(graph) {}

  StatusOr<GraphRef> Run(Evaluator& evaluator) {
    for (const Node* node : patterns_.Find({"ConvGeneral"})) {
      if (ComputedPart(node->op) == kOutputPart) FuseConvolution(*node);
    }
    for (const Node* node : patterns_.Find({"MaxPoolGeneral"})) {
      if (node->op.Bool("transpose")) FusePoolGradient(*node);
    }
    return patterns_.Finish(evaluator);
  }

 private:
  const Shape& shape(int value) const { return graph_.spec(value).shape; }

  // The only reader of the node's output, if it is a `type` that keeps the shape.
  const Node* Next(const Node& node, Name type) const {
    const Node* next = patterns_.Next(node);
    const bool fits =
        next != nullptr && next->op.Is(type) && shape(next->outputs[0]) == shape(node.outputs[0]);
    return fits ? next : nullptr;
  }

  template <typename Routine>
  void Replace(const Node& first, const Node& last, const std::string& fused, ValueIds inputs,
               Routine routine) {
    const TensorSpec& spec = graph_.spec(last.outputs[0]);
    const auto run = [routine, dtype = spec.dtype](Evaluator& evaluator, Step::Sources in,
                                                   Step::Targets out) {
      routine(evaluator.pool(), dtype, in, out[0]);
      return OkStatus();
    };
    const std::string name = Message("Window(", first.op.type(), fused, ")");
    patterns_.Replace(first, last, NewStep(name, {spec}, run), std::move(inputs));
  }

  void FuseConvolution(const Node& node) {
    const WindowGeometry geometry =
        *ConvolutionWindow(node.op, shape(node.inputs[0]), shape(node.inputs[1]));
    const Node* last = &node;
    ValueIds inputs = {node.inputs[0], node.inputs[1]};
    if (const Node* add = Next(node, "AddV2")) {
      const int row = OtherInput(*add, node.outputs[0]);
      const int64_t channels = geometry.out_channels;
      if (shape(row).size() != channels || (channels > 1 && shape(row)[-1] != channels)) return;
      inputs.push_back(row);
      last = add;
    }
    const bool bias = last != &node;
    const Node* activation = Next(*last, "Relu");
    const bool relu = activation != nullptr;
    if (!bias && !relu) return;
    Replace(node, relu ? *activation : *last, Message(bias ? ", AddV2" : "", relu ? ", Relu" : ""),
            std::move(inputs), [=](ThreadPool& pool, DType dtype, Step::Sources in, void* out) {
              cpu::Convolve(pool, geometry,
                            {dtype, kOutputPart, in[0], in[1], out, bias ? in[2] : nullptr, relu});
            });
  }

  void FusePoolGradient(const Node& node) {
    const int image = node.inputs[0];
    const Node* mask = Next(node, "ReluGrad");
    if (mask == nullptr || mask->inputs[1] != image) return;
    const WindowGeometry geometry = *PoolWindow(node.op, shape(image));
    Replace(node, *mask, ", ReluGrad", {image, node.inputs[1]},
            [=](ThreadPool& pool, DType dtype, Step::Sources in, void* out) {
              cpu::Pool(pool, geometry,
                        {dtype, cpu::PoolMode::kMaxGradient, in[0], in[1], out, /*relu=*/true});
            });
  }

  const Graph& graph_;
  Patterns patterns_;
};

// A model that has its channels first has its filters in another order too. Where they are
// constants they are put in ours once, since that can take as long as the convolution.
StatusOr<GraphRef> TransposeFilters(const Graph& graph, Evaluator& evaluator) {
  HashMap<const Node*, bool> folded;
  for (const Node& node : graph.nodes) {
    if (!node.op.Is("ConvGeneral") || ComputedPart(node.op) == kFilterPart) continue;
    const Node& source = graph.producer(node.inputs[ComputedPart(node.op) == kInputPart ? 0 : 1]);
    if (source.op.Is("Transpose") && graph.constant(source.inputs[0]) != nullptr &&
        graph.constant(source.inputs[1]) != nullptr) {
      folded[&source] = true;
    }
  }
  if (folded.empty()) return GraphRef(&graph);
  const auto fold = [&](GraphBuilder& builder, const Node& node, Inputs inputs,
                        Outputs& outputs) -> Status {
    if (!folded.contains(&node)) return builder.Execute(node.op, inputs, outputs);
    UG_ASSIGN_OR_RETURN(
        outputs.emplace_back(),
        TransposedConstant(evaluator, *inputs[0], *inputs[1], graph.spec(node.outputs[0]).shape));
    return OkStatus();
  };
  return Rewrite(graph, evaluator, fold);
}

}  // namespace

StatusOr<GraphRef> FuseWindows(const Graph& graph, Evaluator& evaluator) {
  UG_ASSIGN_OR_RETURN(const GraphRef ordered, TransposeFilters(graph, evaluator));
  return WindowFusion(*ordered).Run(evaluator);
}

}  // namespace ug
