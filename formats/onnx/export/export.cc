#include "formats/onnx/export/export.h"

#include "core/context/narrow.h"
#include "core/graph/replay.h"
#include "core/graph/unsupported.h"
#include "core/passes/passes.h"
#include "formats/import/naming.h"
#include "formats/onnx/export/encode.h"
#include "formats/onnx/export/lowering.h"

namespace ug::onnx {
namespace writing {
namespace {

// Protobuf reads messages up to 100 deep, and each subgraph takes three of those levels.
constexpr int kMostNesting = 24;

// Small integers may be axes or sizes, which rules must know.
bool BecomesInitializer(const Tensor& capture) {
  return IsFloat(capture.dtype()) ||
         (kReals.contains(capture.dtype()) && capture.size() > kSmallConstant);
}

// Puts casts around arithmetic on narrow dtypes. An op with no inputs and no effects gives what it
// gives now, as an optimizer's settings do.
StatusOr<GraphRef> WidenAndFreeze(const Graph& graph, Evaluator& evaluator) {
  const auto rewrite = [&](GraphBuilder& builder, const Node& node, Inputs inputs,
                           Outputs& outputs) {
    const auto emit = [&](const Op& op, Inputs in, Outputs& out) {
      return IsControlFlow(op) ? builder.Execute(op, in, out)
                               : EmitSimplified(builder, op, in, out);
    };
    if (DoesArithmeticOn(kNarrow, node.op, inputs)) {
      return ExecuteWidened(kNarrow, node.op, inputs, outputs, emit);
    }
    if (!inputs.empty() || node.op.def().stateful || node.op.def().custom) {
      return emit(node.op, inputs, outputs);
    }
    const Status status = evaluator.Execute(node.op, inputs, outputs);
    for (TensorRef& output : outputs) output = Tensor::AsLiteral(*output);
    return status;
  };
  return Rewrite(graph, evaluator, rewrite);
}

// A graph of primitives. An argument that has elements becomes a constant.
StatusOr<GraphRef> Prepare(const Graph& graph, Inputs arguments, Evaluator& evaluator) {
  UG_RETURN_IF_ERROR(
      RefuseUnsupported(FindUnsupported(graph, NeededNodes(graph, {}, graph.results, true))));
  const auto keeps = [](const Op& op, Inputs) -> StatusOr<bool> {
    return RuleTable::Get().Find(op.def()) != nullptr;
  };
  UG_ASSIGN_OR_RETURN(GraphRef ready, Specialize(graph, arguments, keeps, evaluator));
  UG_ASSIGN_OR_RETURN(ready, Everywhere<WidenAndFreeze>(*ready, evaluator));
  for (const Pass pass : SharedPasses()) {
    UG_ASSIGN_OR_RETURN(ready, pass(*ready, evaluator));
  }
  if (ready->nesting <= kMostNesting) return ready;
  return absl::UnimplementedError(Message("loops and branches nest ", ready->nesting,
                                          " deep, but a file can hold only ", kMostNesting));
}

Status CheckEndpoint(const std::string& name, const TensorSpec& spec) {
  const char* const advice = spec.dtype == DType::kVariant ? "stack the list"
                             : IsComplex(spec.dtype)       ? "pass its two parts"
                             : !spec.shape.ranked()        ? "its rank must be known"
                                                           : nullptr;
  if (advice == nullptr) return OkStatus();
  return absl::UnimplementedError(Message("'", name, "' is ", spec, ": ", advice));
}

StatusOr<std::string> WriteFile(const Closure& closure, absl::Span<const TensorSpec> signature,
                                Evaluator& evaluator) {
  const Graph& traced = *closure.graph;
  Builder builder(evaluator);
  std::set<std::string> names;
  for (size_t i = 0; i < traced.results.size(); ++i) names.insert(Message("output_", i));

  // For each parameter, what Specialize gets and what the writer gets.
  Outputs arguments;
  Items items;
  std::vector<Named> sources;
  const auto declare = [&](std::string name, const TensorSpec& spec, TensorRef stored) {
    sources.push_back(
        {std::move(name), builder.Declare(spec.dtype, spec.shape), std::move(stored)});
    items.emplace_back(sources.back().value);
    arguments.push_back(Tensor::Over(spec, nullptr, nullptr));
  };
  for (size_t i = 0; i < signature.size(); ++i) {
    std::string name(traced.producer(traced.parameters[i]).op.name());
    if (importer::IsUnnamed(name) || names.contains(name)) name = Message("input_", i);
    if (!names.insert(name).second) return InvalidArgument("two inputs are named '", name, "'");
    UG_RETURN_IF_ERROR(CheckEndpoint(name, signature[i]));
    declare(name, signature[i], nullptr);
  }
  for (const TensorRef& capture : closure.captures) {
    if (capture->trace() != nullptr) return EscapedTensor(traced.name, *capture);
    if (capture->dtype() == DType::kVariant) {
      return absl::UnimplementedError("the function uses an outer list: stack that");
    }
    UG_ASSIGN_OR_RETURN(TensorRef stored, capture->OnHost());
    if (!BecomesInitializer(*stored)) {
      items.push_back(ConstantItem(builder, *stored));
      arguments.push_back(std::move(stored));
      continue;
    }
    std::string name = Message("weight_", sources.size() - signature.size());
    while (!names.insert(name).second) name += "_";
    declare(name, capture->spec(), std::move(stored));
  }

  UG_ASSIGN_OR_RETURN(const GraphRef graph, Prepare(traced, Borrow(arguments), evaluator));
  Writer writer(builder);
  const Items results = writer.WriteGraph(*graph, items);
  UG_RETURN_IF_ERROR(writer.status());
  std::vector<Named> outputs;
  for (size_t i = 0; i < graph->results.size(); ++i) {
    if (graph->results[i] == kNoValue) continue;
    const TensorSpec& spec = graph->spec(graph->results[i]);
    const std::string name = Message("output_", i);
    UG_RETURN_IF_ERROR(CheckEndpoint(name, spec));
    const Value& held = results[outputs.size()].leaves[0];
    const Value value = held.dtype == spec.dtype
                            ? Emit("Identity", {held})
                            : Emit("Cast", {held}, spec.dtype, {{"to", spec.dtype}});
    outputs.push_back({name, Shaped(value, spec.shape)});
  }
  if (outputs.empty()) return InvalidArgument("the function has no outputs");
  return Encode(builder, traced.name, sources, outputs);
}

}  // namespace
}  // namespace writing

StatusOr<std::string> Export(const Closure& closure, absl::Span<const TensorSpec> signature,
                             Evaluator& evaluator) {
  return writing::WriteFile(closure, signature, evaluator);
}

}  // namespace ug::onnx
