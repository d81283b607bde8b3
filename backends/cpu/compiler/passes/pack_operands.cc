#include <algorithm>

#include "backends/cpu/compiler/passes/passes.h"
#include "backends/cpu/compiler/products/packed_constants.h"
#include "backends/cpu/compiler/products/steps.h"
#include "core/context/evaluator.h"
#include "core/tensor/hash_map.h"

namespace ug {
namespace {

// The most that a plan may keep of packed constants.
constexpr int64_t kMostConstantBytes = 16 << 20;
// Products in one graph that must share an operand to repay a packed copy.
constexpr int kFewestSharers = 4;

// Null unless the node is a product that would gain from a packed right operand.
const ProductStep* Candidate(const Node& node) {
  const auto* step = dynamic_cast<const ProductStep*>(StepOf(node.op));
  return step != nullptr && step->PackingPays() ? step : nullptr;
}

bool HasCandidate(const Graph& graph) {
  return std::ranges::any_of(graph.nodes, [](const Node& node) {
    if (!IsControlFlow(node.op)) return Candidate(node) != nullptr;
    return HasCandidate(*SubgraphAt(node.op, 0)) || HasCandidate(*SubgraphAt(node.op, 1));
  });
}

using OperandKey = std::pair<const void*, std::array<int64_t, 5>>;

// A graph being filled, and the operands that have been packed in it.
struct Scope {
  GraphBuilder& builder;
  Scope* around_loop;  // Null unless this is the body or condition of a loop.
  HashMap<OperandKey, TensorRef> packed = {};
};

class Packing {
 public:
  explicit Packing(Evaluator& evaluator) : evaluator_(evaluator) {}

  Status Fill(Scope scope, const Graph& graph, Inputs arguments, Outputs& results) {
    const auto key_of = [&](const Node& node, const ProductStep& step) {
      return OperandKey(graph.values[node.inputs[1]].get(), step.PackerKey());
    };
    HashMap<OperandKey, int> sharers;
    for (const Node& node : graph.nodes) {
      if (const ProductStep* step = Candidate(node)) ++sharers[key_of(node, *step)];
    }
    const auto rewrite = [&](GraphBuilder& builder, const Node& node, Inputs inputs,
                             Outputs& outputs) -> Status {
      if (IsControlFlow(node.op)) {
        const auto fill = [&](GraphBuilder& body, const Graph& subgraph, Inputs values,
                              Outputs& returned) {
          return Fill({body, node.op.Is(OpKind::kLoop) ? &scope : nullptr}, subgraph, values,
                      returned);
        };
        return RebuildControlFlow(builder, node.op, inputs, {}, fill, outputs);
      }
      TensorRef packed;
      const ProductStep* step = Candidate(node);
      if (step != nullptr) {
        const bool shared = sharers[key_of(node, *step)] >= kFewestSharers;
        UG_ASSIGN_OR_RETURN(packed, Packed(scope, *step, *inputs[1], shared));
      }
      if (!packed) return builder.Execute(node.op, inputs, outputs);
      TensorPointers operands(inputs.begin(), inputs.end());
      operands[1] = packed.get();
      return EmitStep(builder, step->OnPacked(), operands, outputs);
    };
    return RewriteInto(scope.builder, graph, arguments, rewrite, results);
  }

 private:
  // Null if this product alone would use it, and only once.
  StatusOr<TensorRef> Packed(Scope& scope, const ProductStep& step, Tensor& operand, bool shared) {
    const bool constant = operand.trace() == nullptr;
    const OperandKey key(constant ? static_cast<const void*>(operand.data()) : &operand,
                         step.PackerKey());
    if (constant) {
      TensorRef& packed = constants_[key];
      if (!packed) {
        UG_ASSIGN_OR_RETURN(packed, PackNow(step, operand));
      }
      if (packed) return packed;
    }
    Scope* outermost = &scope;
    while (outermost->around_loop != nullptr && operand.trace() != outermost->builder.trace()) {
      outermost = outermost->around_loop;
    }
    if (outermost == &scope && !shared) return TensorRef();
    TensorRef& packed = outermost->packed[key];
    if (!packed) {
      Outputs outputs;
      UG_RETURN_IF_ERROR(EmitStep(outermost->builder, step.Packer(), {&operand}, outputs));
      packed = outputs[0];
    }
    return packed;
  }

  // Null if the plan has no room left for it.
  StatusOr<TensorRef> PackNow(const ProductStep& step, Tensor& operand) {
    const TensorSpec spec = step.Packer()->outputs[0];
    const auto bytes = static_cast<int64_t>(spec.shape.size() * SizeOf(spec.dtype));
    if (bytes > room_) return TensorRef();
    room_ -= bytes;
    return PackedConstant(evaluator_, step, operand);
  }

  Evaluator& evaluator_;
  int64_t room_ = kMostConstantBytes;
  HashMap<OperandKey, TensorRef> constants_;
};

}  // namespace

StatusOr<GraphRef> PackOperands(const Graph& graph, Evaluator& evaluator) {
  if (!HasCandidate(graph)) return GraphRef(&graph);
  Packing packing(evaluator);
  return Refill(graph, evaluator,
                [&](GraphBuilder& builder, const Graph& whole, Inputs arguments, Outputs& results) {
                  return packing.Fill({builder, nullptr}, whole, arguments, results);
                });
}

}  // namespace ug
