#include "formats/graphdef/import/gradient_override.h"

#include <optional>

#include "core/context/backward.h"
#include "core/context/complex.h"
#include "core/graph/ops/imported.h"
#include "core/graph/replay.h"
#include "core/graph/trace.h"
#include "formats/graphdef/import/translation.h"
#include "formats/import/prevent_gradient.h"

namespace ug::graphdef {
namespace {

using importer::RegionEmitter;

// The inputs of the `op` that computes the tensor at `port`; none if another op does.
std::vector<Port> OperandsAt(const Block& block, Port port, std::string_view op) {
  const Vertex& vertex = block.vertices[Source(block, port).vertex];
  std::vector<Port> operands;
  if (vertex.op != op) return operands;
  for (const Port& input : vertex.inputs) operands.push_back(Source(block, input));
  return operands;
}

// What `x` is multiplied by to give the tensor at `port`, if that is such a product.
std::optional<Port> FactorOf(const Block& block, Port port, Port x) {
  const std::vector<Port> factors = OperandsAt(block, port, "Mul");
  if (factors.size() != 2 || (factors[0] != x && factors[1] != x)) return std::nullopt;
  return factors[factors[0] == x ? 1 : 0];
}

// Whether the vertex is what tf.nn.silu leaves: IdentityN(x * sigmoid(beta * x), x, beta), or in
// older graphs the same without beta. That custom gradient is the derivative, and only saves
// memory.
bool IsSilu(const Block& block, const Vertex& vertex) {
  if (vertex.op != "IdentityN" || vertex.inputs.size() < 2 || vertex.inputs.size() > 3)
    return false;
  const Port x = Source(block, vertex.inputs[1]);
  const std::optional<Port> gate = FactorOf(block, vertex.inputs[0], x);
  const std::vector<Port> argument =
      gate ? OperandsAt(block, *gate, "Sigmoid") : std::vector<Port>();
  if (argument.size() != 1) return false;
  if (argument[0] == x) return true;
  const std::optional<Port> factor = FactorOf(block, argument[0], x);
  const Port beta = Source(block, vertex.inputs.back());
  return factor && vertex.inputs.size() == 3 &&
         (*factor == beta || OperandsAt(block, *factor, "Cast") == std::vector{beta});
}

Status Attach(Context& context, GradientOverride gradient, Inputs operands, Outputs& outputs) {
  gradient.num_results = static_cast<int>(outputs.size());
  const Outputs results = std::exchange(outputs, {});
  TensorPointers all = Borrow(results);
  all.insert(all.end(), operands.begin(), operands.end());
  return context.Execute(Op(Def<"_WithGradient">(), {{"override", Share(std::move(gradient))}}),
                         all, outputs);
}

// What the gradient of the op `name` would flow through, in place of `result`. Absent unless that
// op is linear: any other gradient would read the values of a node that is not its own.
Expr StandIn(Emitter& e, const std::string& name, Inputs inputs, const Tensor& result) {
  const OpDef* def = RecordOf(CurrentName(name));
  if (def == nullptr || !def->gradient || def->reads.inputs != 0 || def->reads.outputs != 0 ||
      !(def->elementwise() || def->name == "Identity")) {
    return {};
  }
  const Op op(*def);
  InferredOutputs inferred;
  if (!Infer(op, inputs, inferred).ok() || inferred[0].spec.dtype != result.dtype() ||
      !Unify(inferred[0].spec.shape, result.shape())) {
    return {};
  }
  std::vector<Expr> operands;
  for (Tensor* input : inputs) operands.emplace_back(e, input);
  return e.Apply(op, OperandsOf(operands));
}

// A gradient function takes the call's inputs and then a gradient for each output, and returns one
// for each input. It is traced for any shapes, since feeds may change them. Null if that fails.
Ref<const Graph> TraceGradientFunction(Context& context, const Vertex& call, Inputs inputs,
                                       RegionEmitter emit, const Outputs& outputs) {
  std::vector<TensorSpec> specs = SpecsOf(inputs);
  for (const TensorRef& output : outputs) specs.push_back(output->spec());
  for (TensorSpec& spec : specs) {
    if (spec.dtype != DType::kVariant) spec.shape = Shape::Unknown(spec.shape.rank());
  }
  const auto body = [&](Context& inner, Inputs parameters, Outputs& results) {
    return emit(call.regions[1], inner, parameters, results);
  };
  const StatusOr<Closure> closure = TraceBody(context, call.gradient, specs, body);
  const bool usable =
      closure.ok() && closure->captures.empty() && closure->graph->results.size() == inputs.size();
  return usable ? closure->graph : nullptr;
}

// Its complex gradients are TensorFlow's, the conjugates of ours.
void RunGradientFunction(const Graph& function, Backward& b) {
  const int first = b.num_outputs();
  Outputs arguments;
  for (int i = first; i < b.num_inputs(); ++i) arguments.push_back(b.input(i).ref());
  for (int i = 0; i < first; ++i) arguments.push_back(Conjugate(b.UpstreamOrZeros(i)).ref());
  Outputs gradients;
  if (!b.ok() || !b.Check(Replay(function, b.context(), std::move(arguments), gradients))) return;
  for (int i = 0; i < gradients.size(); ++i) {
    const Expr input = b.input(first + i);
    if (!b.wants(first + i) || !IsInexact(input.dtype())) continue;
    const Expr gradient(b, gradients[i]);
    if (gradient.dtype() != input.dtype() || !Unify(gradient.shape(), input.shape())) {
      b.Fail(InvalidArgument(function.name, ": the gradient of input ", i, " is ", gradient.spec(),
                             ", but the input is ", input.spec()));
    }
    b.Add(first + i, Conjugate(gradient));
  }
}

}  // namespace

std::string OverridingGradient(const NodeDef& node) {
  const AttrValue* value = node.Find("_gradient_op_type", AttrValue::Kind::kString);
  if (value == nullptr) return "";
  const std::string& name = value->strings[0];
  // TensorFlow 2 registers the derivative of every function under a name like "PartitionedCall-7".
  const bool derivative = CurrentName(name) == CurrentName(node.op) ||
                          name.starts_with("PartitionedCall") ||
                          name.starts_with("StatefulPartitionedCall");
  return derivative ? "" : name;
}

Status OverrideGradient(Context& context, const Block& block, const Vertex& vertex, Inputs inputs,
                        RegionEmitter emit, Outputs& outputs) {
  const std::string& name = vertex.gradient;
  if (name.empty() || outputs.empty() || IsSilu(block, vertex)) return OkStatus();
  Emitter e(context);
  if (vertex.op == "PartitionedCall" && vertex.regions.size() > 1) {
    if (Ref<const Graph> function = TraceGradientFunction(context, vertex, inputs, emit, outputs)) {
      const auto rule = [function](Backward& b) { RunGradientFunction(*function, b); };
      return Attach(context, {.name = name, .rule = rule}, inputs, outputs);
    }
  } else if (const OpDef* def = RecordOf(CurrentName(name)); def && def->not_differentiable) {
    for (TensorRef& output : outputs) output = StopGradient(Expr(e, output)).ref();
    return e.status();
  } else if (const Expr stand_in =
                 outputs.size() == 1 ? StandIn(e, name, inputs, *outputs[0]) : Expr()) {
    UG_RETURN_IF_ERROR(e.status());
    const auto rule = [](Backward& b) { b.Add(1, b.upstream()); };
    return Attach(context, {.name = name, .rule = rule}, {stand_in.tensor()}, outputs);
  }
  return importer::PreventGradient(context,
                                   Message("no gradient is defined for node '", vertex.def->name,
                                           "' (", vertex.def->op, "): it has the custom gradient '",
                                           name, "', whose rule unigrad cannot read from the file"),
                                   inputs, outputs);
}

}  // namespace ug::graphdef
