#include "formats/graphdef/import/import.h"

#include <algorithm>

#include "core/graph/trace.h"
#include "core/graph/unsupported.h"
#include "core/tensor/hash_map.h"
#include "formats/graphdef/format/codec.h"
#include "formats/graphdef/import/control.h"
#include "formats/graphdef/import/gradient_override.h"
#include "formats/graphdef/import/linker.h"
#include "formats/graphdef/import/translation.h"
#include "formats/graphdef/naming.h"

namespace ug::graphdef {
namespace {

using Kind = AttrValue::Kind;

// Before this version a placeholder's shape could not tell a scalar from an unknown rank.
constexpr int kFirstProducerWithScalars = 22;

// One emission of a region, or of the graph itself.
struct Scope {
  const Block& block;
  Context& context;
  const NodeDef* caller = nullptr;  // Has the values for attributes that are parameters.
  int depth = 0;
  HashMap<int, Outputs> values;  // Of the vertices that are done.
};

// All that can be told about output k of a node that cannot be imported.
TensorSpec GuessOutput(const Vertex& vertex, int k) {
  const auto entry = [&](const AttrValue* value, size_t count) {
    return value == nullptr ? -1 : !value->list ? 0 : k < count ? k : -1;
  };
  TensorSpec spec{k < vertex.expected.size() ? vertex.expected[k] : DType::kInvalid,
                  Shape::Unknown()};
  for (const char* name : {"dtype", "DstT", "Tout", "out_type", "output_type", "output_types",
                           "component_types", "T"}) {
    const AttrValue* types = vertex.def->Find(name, Kind::kType);
    const int i = entry(types, types != nullptr ? types->ints.size() : 0);
    if (spec.dtype == DType::kInvalid && i >= 0) spec.dtype = static_cast<DType>(types->ints[i]);
  }
  for (const char* name : {"output_shapes", "_output_shapes"}) {
    const AttrValue* shapes = vertex.def->Find(name, Kind::kShape);
    const int i = entry(shapes, shapes != nullptr ? shapes->shapes.size() : 0);
    if (i >= 0) spec.shape = shapes->shapes[i];
  }
  if (!kAnyDType.contains(spec.dtype)) spec.dtype = DType::kFloat32;
  if (spec.dtype == DType::kVariant) spec.shape = {};
  return spec;
}

Status EmitUnsupported(Context& context, const Vertex& vertex, size_t num_outputs,
                       const Status& reason, Inputs inputs, Outputs& outputs) {
  Unsupported node{vertex.synthetic ? std::string(vertex.op) : vertex.def->op, vertex.def->name,
                   reason};
  for (int k = 0; k < num_outputs; ++k) node.outputs.push_back(GuessOutput(vertex, k));
  outputs.clear();
  return context.Execute(Op(Def<"_Unsupported">(), {{"node", Share(std::move(node))}}), inputs,
                         outputs);
}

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

// The inputs that are read: not a Switch's selector, nor what an Assert or Print would show.
absl::Span<const Port> ReadInputs(const Vertex& vertex) {
  const std::string_view op = vertex.op;
  const bool first_only = op == "Switch" || op == "_SwitchN" || op == "Assert" || op == "Print";
  return absl::MakeConstSpan(vertex.inputs).subspan(0, first_only ? 1 : vertex.inputs.size());
}

NodeDef WithParameters(NodeDef node, const NodeDef& caller) {
  for (Attribute& attribute : node.attrs) {
    if (attribute.second.kind != Kind::kParameter) continue;
    const auto found =
        std::ranges::find(caller.attrs, attribute.second.strings[0], &Attribute::first);
    if (found != caller.attrs.end()) attribute.second = found->second;
  }
  return node;
}

class Importer {
 public:
  Importer(GraphBuilder& builder, int producer, int64_t budget)
      : builder_(builder), producer_(producer), budget_(budget) {}

  Status EmitGraph(const Block& block) {
    std::vector<int> roots;
    for (int v = 0; v < block.vertices.size(); ++v) {
      const Vertex& vertex = block.vertices[v];
      // Text that only an Assert reads need not show up as unsupported.
      const AttrValue* value = vertex.def->Find("value", Kind::kTensor);
      const bool read_text = value != nullptr && !value->tensor && !vertex.expected.empty();
      if (!vertex.inner && !read_text) roots.push_back(v);
    }
    std::stable_partition(roots.begin(), roots.end(),
                          [&](int v) { return block.vertices[v].op == "Placeholder"; });
    Scope scope{block, builder_};
    return EmitAll(scope, roots);
  }

 private:
  // Emits `roots` and what they need, depth first. Of control inputs only checks have an effect.
  Status EmitAll(Scope& scope, const std::vector<int>& roots) {
    HashMap<int, bool> opened;
    std::vector<int> stack(roots.rbegin(), roots.rend());
    while (!stack.empty()) {
      const int v = stack.back();
      const Vertex& vertex = scope.block.vertices[v];
      if (scope.values.contains(v) || std::exchange(opened[v], true)) {
        if (!scope.values.contains(v)) UG_RETURN_IF_ERROR(EmitVertex(scope, v));
        stack.pop_back();
        continue;
      }
      for (const int control : vertex.controls) {
        if (scope.block.vertices[control].checks) stack.push_back(control);
      }
      const absl::Span<const Port> inputs = ReadInputs(vertex);
      for (auto input = inputs.rbegin(); input != inputs.rend(); ++input)
        stack.push_back(input->vertex);
    }
    return OkStatus();
  }

  // Ends the import, where other errors only make one node unsupported.
  Status Fatal(const Status& error) {
    fatal_.Update(error);
    return fatal_;
  }

  StatusOr<Tensor*> ValueAt(const Scope& scope, Port port) {
    const auto found = scope.values.find(port.vertex);
    if (found == scope.values.end()) return Fatal(scope.block.Error(port.vertex, "is in a cycle"));
    if (port.output < found->second.size() && found->second[port.output])
      return found->second[port.output].get();
    return Fatal(scope.block.Error(port.vertex, "has no output ", port.output,
                                   ", but that is an input of another"));
  }

  static TensorPointers ChecksAmong(const Scope& scope, const std::vector<int>& vertices) {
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

  Status EmitVertex(Scope& scope, int v) {
    const Vertex& vertex = scope.block.vertices[v];
    if (--budget_ < 0)
      return Fatal(scope.block.Error(v, "is in functions that expand to too many nodes"));
    TensorPointers inputs;
    for (const Port& port : ReadInputs(vertex)) {
      UG_ASSIGN_OR_RETURN(inputs.emplace_back(), ValueAt(scope, port));
    }
    const size_t first = builder_.graph().nodes.size();
    Outputs outputs;
    Status status = vertex.problem.ok() ? EmitOp(scope, vertex, inputs, outputs) : vertex.problem;
    UG_RETURN_IF_ERROR(absl::IsResourceExhausted(status) ? Fatal(status) : fatal_);
    if (status.ok() && vertex.def->op.ends_with("Merge") && vertex.expected.size() > 1) {
      status = absl::UnimplementedError("its output value_index is used");
    }
    if (!status.ok()) {
      const size_t count =
          vertex.synthetic ? vertex.regions.back().results.size() : vertex.expected.size();
      UG_RETURN_IF_ERROR(EmitUnsupported(scope.context, vertex, std::max<size_t>(count, 1), status,
                                         inputs, outputs));
    }
    UG_RETURN_IF_ERROR(After(scope.context, ChecksAmong(scope, vertex.controls), outputs));
    if (scope.depth == 0) {
      UG_RETURN_IF_ERROR(vertex.synthetic
                             ? NameInside(first, vertex.def->name)
                             : NameOutputs(builder_, first, vertex.def->name, outputs));
    }
    scope.values[v] = std::move(outputs);
    return OkStatus();
  }

  Status NameInside(size_t first, const std::string& name) {
    Outputs none;
    return NameOutputs(builder_, first, name, none);
  }

  Status EmitOp(const Scope& scope, const Vertex& vertex, Inputs inputs, Outputs& outputs) {
    const auto is_parameter = [](const Attribute& attribute) {
      return attribute.second.kind == Kind::kParameter;
    };
    std::optional<NodeDef> bound;
    if (scope.caller != nullptr && std::ranges::any_of(vertex.def->attrs, is_parameter)) {
      bound = WithParameters(*vertex.def, *scope.caller);
    }
    const NodeDef& node = bound ? *bound : *vertex.def;
    const auto emit = [&](const Region& region, Context& context, Inputs arguments,
                          Outputs& results) {
      Scope inner{*region.block, context, vertex.synthetic ? scope.caller : &node, scope.depth + 1};
      return EmitRegion(inner, region, arguments, results);
    };
    UG_RETURN_IF_ERROR(vertex.regions.empty()
                           ? EmitSimpleOp(scope, vertex, node, inputs, outputs)
                           : EmitControlFlow(scope.context, vertex, inputs, emit, outputs));
    return OverrideGradient(scope.context, scope.block, vertex, inputs, emit, outputs);
  }

  Status EmitSimpleOp(const Scope& scope, const Vertex& vertex, const NodeDef& node, Inputs inputs,
                      Outputs& outputs) {
    if (vertex.op == "NoOp") return OkStatus();
    if (vertex.op == "Switch" || vertex.op == "_SwitchN") {
      outputs.resize(std::max<size_t>(vertex.expected.size(), 1), TensorRef(inputs[0]));
      return OkStatus();
    }
    if (vertex.op == "Identity" && scope.depth > 0 && inputs.size() == 1) {
      outputs.emplace_back(inputs[0]);
      return OkStatus();
    }
    if (vertex.op == "Const") return EmitConstant(scope, node, outputs);
    const AttrValue* type = node.Find(node.op == "_Arg" ? "T" : "dtype", Kind::kType);
    if (vertex.op == "Placeholder" && scope.depth == 0 && type != nullptr &&
        kAnyDType.contains(static_cast<DType>(type->ints[0]))) {
      outputs.push_back(
          builder_.AddParameter(PlaceholderSpec(node, static_cast<DType>(type->ints[0]))));
      return OkStatus();
    }
    return Translate(scope.context, scope.block, vertex, node, producer_, inputs, outputs);
  }

  TensorSpec PlaceholderSpec(const NodeDef& node, DType dtype) const {
    if (dtype == DType::kVariant) return {dtype};
    const AttrValue* shape = node.Find("shape", Kind::kShape);
    const bool stated = shape != nullptr &&
                        (shape->shapes[0].rank() != 0 || producer_ >= kFirstProducerWithScalars);
    return {dtype, stated ? shape->shapes[0] : Shape::Unknown()};
  }

  static Status EmitConstant(const Scope& scope, const NodeDef& node, Outputs& outputs) {
    const AttrValue* value = node.Find("value", Kind::kTensor);
    if (value == nullptr) return InvalidArgument("attribute 'value' is required");
    if (!value->tensor)
      return absl::UnimplementedError(
          Message("unigrad has no dtype ", TensorFlowName(value->ints[0])));
    if (scope.depth == 0)
      return scope.context.Execute(Op(Def<"Const">(), {{"value", value->tensor}}), {}, outputs);
    outputs.push_back(value->tensor);
    return OkStatus();
  }

  Status EmitRegion(Scope& scope, const Region& region, Inputs arguments, Outputs& results) {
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
    for (const Port& result : region.results) roots.push_back(result.vertex);
    UG_RETURN_IF_ERROR(EmitAll(scope, roots));
    for (const Port& result : region.results) {
      UG_ASSIGN_OR_RETURN(Tensor* const value, ValueAt(scope, result));
      results.emplace_back(value);
    }
    // A loop or branch keeps its checks anyway, but a call leaves them among the graph's own nodes.
    return &scope.context == &builder_ ? After(builder_, ChecksAmong(scope, region.checks), results)
                                       : OkStatus();
  }

  GraphBuilder& builder_;
  const int producer_;
  int64_t budget_;  // How many more vertices may be emitted.
  Status fatal_;
};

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

StatusOr<Ref<GraphBuilder>> Import(const GraphDef& graph, std::string name, Evaluator& evaluator) {
  UG_ASSIGN_OR_RETURN(const std::deque<Block> blocks, Link(graph));
  // Calls are inlined and loops traced more than once, which a few lines can make take for ever.
  constexpr int64_t kEmissionsPerVertex = 100;
  int64_t budget = 500'000;
  for (const Block& block : blocks)
    budget += kEmissionsPerVertex * static_cast<int64_t>(block.vertices.size());
  if (HashMap<const Block*, int64_t> sizes; InlinedSize(blocks.front(), budget, sizes) > budget) {
    return InvalidArgument("the graph's functions expand to too many nodes, over ", budget);
  }
  Ref<GraphBuilder> builder = New<GraphBuilder>(std::move(name), evaluator);
  UG_RETURN_IF_ERROR(Importer(*builder, graph.producer, budget).EmitGraph(blocks.front()));
  builder->NameNodes();
  return builder;
}

}  // namespace ug::graphdef
