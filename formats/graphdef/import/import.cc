#include "formats/graphdef/import/import.h"

#include <algorithm>

#include "formats/graphdef/format/codec.h"
#include "formats/graphdef/import/gradient_override.h"
#include "formats/graphdef/import/linker.h"
#include "formats/graphdef/import/translation.h"

namespace ug::graphdef {
namespace {

using Kind = AttrValue::Kind;

// Before this version a placeholder's shape could not tell a scalar from an unknown rank.
constexpr int kFirstProducerWithScalars = 22;

NodeDef WithParameters(NodeDef node, const NodeDef& caller) {
  for (Attribute& attribute : node.attrs) {
    if (attribute.second.kind != Kind::kParameter) continue;
    const auto found =
        std::ranges::find(caller.attrs, attribute.second.strings[0], &Attribute::first);
    if (found != caller.attrs.end()) attribute.second = found->second;
  }
  return node;
}

// What to emit of the graph itself, with the placeholders first.
std::vector<int> Roots(const Block& block) {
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
  return roots;
}

}  // namespace

TensorSpec GraphDefImporter::GuessOutput(const Vertex& vertex, int k) const {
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

// Not a Switch's selector, nor what an Assert or Print would show.
absl::Span<const Port> GraphDefImporter::ReadInputs(const Vertex& vertex) const {
  const std::string_view op = vertex.op;
  const bool first_only = op == "Switch" || op == "_SwitchN" || op == "Assert" || op == "Print";
  return absl::MakeConstSpan(vertex.inputs).subspan(0, first_only ? 1 : vertex.inputs.size());
}

Status GraphDefImporter::EmitOp(const Scope& scope, const Vertex& vertex, Inputs inputs,
                                Outputs& outputs) {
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
                         : EmitRegions(scope.context, vertex, inputs, emit, outputs));
  if (vertex.def->op.ends_with("Merge") && vertex.expected.size() > 1) {
    return absl::UnimplementedError("its output value_index is used");
  }
  return OverrideGradient(scope.context, scope.block, vertex, inputs, emit, outputs);
}

Status GraphDefImporter::EmitSimpleOp(const Scope& scope, const Vertex& vertex, const NodeDef& node,
                                      Inputs inputs, Outputs& outputs) {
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
        builder().AddParameter(PlaceholderSpec(node, static_cast<DType>(type->ints[0]))));
    return OkStatus();
  }
  return Translate(scope.context, scope.block, vertex, node, producer_, inputs, outputs);
}

TensorSpec GraphDefImporter::PlaceholderSpec(const NodeDef& node, DType dtype) const {
  if (dtype == DType::kVariant) return {dtype};
  const AttrValue* shape = node.Find("shape", Kind::kShape);
  const bool stated =
      shape != nullptr && (shape->shapes[0].rank() != 0 || producer_ >= kFirstProducerWithScalars);
  return {dtype, stated ? shape->shapes[0] : Shape::Unknown()};
}

Status GraphDefImporter::EmitConstant(const Scope& scope, const NodeDef& node, Outputs& outputs) {
  const AttrValue* value = node.Find("value", Kind::kTensor);
  if (value == nullptr) return InvalidArgument("attribute 'value' is required");
  if (!value->tensor) return RefuseDType(value->ints[0]);
  if (scope.depth == 0)
    return scope.context.Execute(Op(Def<"Const">(), {{"value", value->tensor}}), {}, outputs);
  outputs.push_back(value->tensor);
  return OkStatus();
}

StatusOr<Ref<GraphBuilder>> Import(const GraphDef& graph, std::string name, Evaluator& evaluator) {
  UG_ASSIGN_OR_RETURN(const std::deque<Block> blocks, Link(graph));
  Ref<GraphBuilder> builder = New<GraphBuilder>(std::move(name), evaluator);
  UG_RETURN_IF_ERROR(
      GraphDefImporter(*builder, graph.producer).Import(blocks, Roots(blocks.front())));
  return builder;
}

}  // namespace ug::graphdef
