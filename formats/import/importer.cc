#include "formats/import/importer.h"

#include <algorithm>

#include "core/context/registry.h"
#include "core/graph/trace.h"
#include "core/graph/unsupported.h"
#include "formats/import/naming.h"

namespace ug::importer {
namespace {

// Makes `outputs` depend on `checks`. With no outputs it adds one, for others to depend on.
Status After(Context& context, const TensorPointers& checks, Outputs& outputs) {
  if (checks.empty()) return OkStatus();
  if (outputs.empty()) outputs.push_back(Tensor::Literal(DType::kBool, 1));
  for (TensorRef& output : outputs) {
    TensorPointers inputs = checks;
    inputs.insert(inputs.begin(), output.get());
    Outputs ordered;
    UG_RETURN_IF_ERROR(context.Execute(Op(Def<"_After">()), inputs, ordered));
    output = std::move(ordered[0]);
  }
  return OkStatus();
}

// The vertices of a block once its calls are inlined, or any number above `most`.
int64_t InlinedSize(const Block& block, int64_t most, HashMap<const Block*, int64_t>& sizes) {
  if (const auto found = sizes.find(&block); found != sizes.end()) return found->second;
  int64_t size = static_cast<int64_t>(block.vertices.size());
  for (const Vertex& vertex : block.vertices) {
    for (const Region& region : vertex.regions) {
      if (region.block != &block && size <= most) size += InlinedSize(*region.block, most, sizes);
    }
  }
  return sizes[&block] = size;
}

}  // namespace

Status Importer::Import(const std::deque<Block>& blocks, const std::vector<int>& roots) {
  UG_RETURN_IF_ERROR(Begin(blocks));
  Scope scope{blocks.front(), builder_};
  UG_RETURN_IF_ERROR(EmitAll(scope, roots));
  builder_.NameNodes();
  return OkStatus();
}

Status Importer::Begin(const std::deque<Block>& blocks) {
  // Calls are inlined and loops traced more than once, which a few lines can make take for ever.
  constexpr int64_t kEmissionsPerVertex = 100;
  budget_ = 500'000;
  for (const Block& block : blocks)
    budget_ += kEmissionsPerVertex * static_cast<int64_t>(block.vertices.size());
  if (HashMap<const Block*, int64_t> sizes; InlinedSize(blocks.front(), budget_, sizes) > budget_) {
    return InvalidArgument("the graph's functions expand to too many nodes, over ", budget_);
  }
  return OkStatus();
}

// `roots` and what they need, depth first. A control input counts only if it leads to a check or a
// write. What no write comes before goes first, and so reads the variables as they were.
std::vector<int> Importer::Schedule(const Scope& scope, const std::vector<int>& roots) const {
  const std::vector<Vertex>& vertices = scope.block.vertices;
  HashMap<int, int> visits;
  std::vector<int> order;
  std::vector<int> stack(roots.rbegin(), roots.rend());
  while (!stack.empty()) {
    const int v = stack.back();
    const int visit = scope.values.contains(v) ? -1 : visits[v]++;
    if (visit != 0) {
      if (visit == 1) order.push_back(v);
      stack.pop_back();
      continue;
    }
    for (const int control : vertices[v].controls) {
      if (vertices[control].checks || vertices[control].after_write) stack.push_back(control);
    }
    const absl::Span<const Port> inputs = ReadInputs(vertices[v]);
    for (auto input = inputs.rbegin(); input != inputs.rend(); ++input)
      stack.push_back(input->vertex);
  }
  std::stable_partition(order.begin(), order.end(),
                        [&](int v) { return !vertices[v].after_write; });
  return order;
}

Status Importer::EmitAll(Scope& scope, const std::vector<int>& roots) {
  for (const int v : Schedule(scope, roots)) UG_RETURN_IF_ERROR(EmitVertex(scope, v));
  return OkStatus();
}

void Importer::ReportReplaced(const Outputs& from, const Outputs& to) {
  for (int k = 0; k < from.size(); ++k) {
    if (from[k].get() != to[k].get()) Replaced(*from[k], *to[k]);
  }
}

Status Importer::Fatal(const Status& error) {
  fatal_.Update(error);
  return fatal_;
}

StatusOr<Tensor*> Importer::ValueAt(const Scope& scope, Port port) {
  const auto found = scope.values.find(port.vertex);
  if (found == scope.values.end()) return Fatal(scope.block.Error(port.vertex, "is in a cycle"));
  if (port.output < found->second.size() && found->second[port.output])
    return found->second[port.output].get();
  return Fatal(scope.block.Error(port.vertex, "has no output ", port.output,
                                 ", but that is an input of another"));
}

TensorPointers Importer::ChecksAmong(const Scope& scope, const std::vector<int>& vertices) {
  TensorPointers checks;
  for (const int v : vertices) {
    const auto found = scope.values.find(v);
    if (!scope.block.vertices[v].checks || found == scope.values.end()) continue;
    for (const TensorRef& value : found->second) {
      if (value) checks.push_back(value.get());
    }
  }
  return checks;
}

Status Importer::EmitVertex(Scope& scope, int v) {
  const Vertex& vertex = scope.block.vertices[v];
  if (--budget_ < 0)
    return Fatal(scope.block.Error(v, "is in functions that expand to too many nodes"));
  TensorPointers inputs;
  for (const Port& port : ReadInputs(vertex)) {
    UG_ASSIGN_OR_RETURN(inputs.emplace_back(), ValueAt(scope, port));
  }
  const size_t first = builder_.graph().nodes.size();
  Outputs outputs;
  const Status status =
      vertex.problem.ok() ? EmitOp(scope, vertex, inputs, outputs) : vertex.problem;
  UG_RETURN_IF_ERROR(absl::IsResourceExhausted(status) ? Fatal(status) : fatal_);
  if (!status.ok()) {
    UG_RETURN_IF_ERROR(EmitUnsupported(scope.context, vertex, status, inputs, outputs));
  }
  const Outputs emitted = outputs;
  UG_RETURN_IF_ERROR(After(scope.context, ChecksAmong(scope, vertex.controls), outputs));
  if (scope.depth == 0) {
    Outputs none;
    UG_RETURN_IF_ERROR(
        NameOutputs(builder_, first, vertex.def->name, vertex.synthetic ? none : outputs));
  }
  ReportReplaced(emitted, outputs);
  scope.values[v] = std::move(outputs);
  return OkStatus();
}

Status Importer::EmitRegion(Scope& scope, const Region& region, Inputs arguments,
                            Outputs& results) {
  if (scope.depth > kMaxNesting) {
    return Fatal(InvalidArgument(scope.block.place, "functions and loops nest more than ",
                                 kMaxNesting, " deep"));
  }
  if (arguments.size() != region.parameters.size()) {
    return InvalidArgument(scope.block.place, "which takes ", region.parameters.size(),
                           " inputs, is given ", arguments.size());
  }
  for (int i = 0; i < arguments.size(); ++i) {
    const Port& parameter = region.parameters[i];
    Outputs& values = scope.values[parameter.vertex];
    if (values.size() <= parameter.output) values.resize(parameter.output + 1);
    values[parameter.output] = TensorRef(arguments[i]);
  }
  std::vector<int> roots = region.checks;
  roots.insert(roots.end(), region.writes.begin(), region.writes.end());
  for (const Port& result : region.results) roots.push_back(result.vertex);
  UG_RETURN_IF_ERROR(EmitAll(scope, roots));
  for (const Port& result : region.results) {
    UG_ASSIGN_OR_RETURN(Tensor* const value, ValueAt(scope, result));
    results.emplace_back(value);
  }
  // A loop or branch keeps its checks anyway, but a call leaves them among the graph's own nodes.
  if (&scope.context != &builder_) return OkStatus();
  const Outputs emitted = results;
  UG_RETURN_IF_ERROR(After(builder_, ChecksAmong(scope, region.checks), results));
  ReportReplaced(emitted, results);
  return OkStatus();
}

Status Importer::EmitUnsupported(Context& context, const Vertex& vertex, const Status& reason,
                                 Inputs inputs, Outputs& outputs) const {
  Unsupported node{vertex.synthetic ? std::string(vertex.op) : vertex.def->op, vertex.def->name,
                   reason};
  const size_t count =
      vertex.synthetic ? vertex.regions.back().results.size() : vertex.expected.size();
  for (int k = 0; k < std::max<size_t>(count, 1); ++k)
    node.outputs.push_back(GuessOutput(vertex, k));
  outputs.clear();
  return context.Execute(Op(Def<"_Unsupported">(), {{"node", Share(std::move(node))}}), inputs,
                         outputs);
}

}  // namespace ug::importer
