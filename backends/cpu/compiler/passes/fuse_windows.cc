// Saves passes over whole images: a convolution applies its bias and Relu as it stores, and
// MaxPool's gradient passes through the Relu in front of the pool.

#include "backends/cpu/compiler/passes/passes.h"
#include "backends/cpu/compiler/passes/patterns.h"
#include "backends/cpu/kernels/window_geometry.h"
#include "backends/cpu/routines/convolution.h"
#include "backends/cpu/routines/pooling.h"
#include "core/context/evaluator.h"

namespace ug {
namespace {

// Calls routine(pool, input, output), where input(i) and output point to floats or to doubles.
template <typename Routine>
class WindowStep final : public Step {
 public:
  WindowStep(std::string name, const TensorSpec& result, Routine routine) : routine_(routine) {
    description = std::move(name);
    outputs = {result};
  }

  Status Run(Evaluator& evaluator, const void* const* inputs, void* const* results) const override {
    const auto run = [&]<typename T>(T* output) {
      routine_(
          evaluator.pool(), [&](int i) { return static_cast<const T*>(inputs[i]); }, output);
    };
    if (outputs[0].dtype == DType::kFloat32) {
      run(static_cast<float*>(results[0]));
    } else {
      run(static_cast<double*>(results[0]));
    }
    return OkStatus();
  }

 private:
  const Routine routine_;
};

class WindowFusion {
 public:
  explicit WindowFusion(const Graph& graph) : graph_(graph), patterns_(graph) {}

  StatusOr<GraphRef> Run(Evaluator& evaluator) {
    for (const Node* node : patterns_.Find({"Conv2D", "DepthwiseConv2dNative"})) {
      if (!ChannelsFirst(node->op)) FuseConvolution(*node);
    }
    for (const Node* node : patterns_.Find({"MaxPoolGrad"})) {
      if (!ChannelsFirst(node->op)) FusePoolGradient(*node);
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
    patterns_.Replace(first, last,
                      New<WindowStep<Routine>>(Message("Window(", first.op.type(), fused, ")"),
                                               graph_.spec(last.outputs[0]), routine),
                      std::move(inputs));
  }

  void FuseConvolution(const Node& node) {
    const cpu::WindowGeometry geometry =
        GeometryOf(*ConvolutionWindow(node.op, shape(node.inputs[0]), shape(node.inputs[1])));
    const Node* last = &node;
    ValueIds inputs = node.inputs;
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
            std::move(inputs), [=](ThreadPool& pool, auto input, auto* output) {
              cpu::Convolve(pool, geometry, input(0), input(1), output, bias ? input(2) : nullptr,
                            relu);
            });
  }

  void FusePoolGradient(const Node& node) {
    const int image = node.inputs[0];
    const Node* mask = Next(node, "ReluGrad");
    if (mask == nullptr || mask->inputs[1] != image) return;
    const cpu::WindowGeometry geometry = GeometryOf(*PoolWindow(node.op, shape(image)));
    Replace(node, *mask, ", ReluGrad", {image, node.inputs[2]},
            [=](ThreadPool& pool, auto input, auto* output) {
              cpu::MaxPoolGrad(pool, geometry, input(0), input(1), output, /*relu=*/true);
            });
  }

  const Graph& graph_;
  Patterns patterns_;
};

}  // namespace

StatusOr<GraphRef> FuseWindows(const Graph& graph, Evaluator& evaluator) {
  return WindowFusion(graph).Run(evaluator);
}

}  // namespace ug
