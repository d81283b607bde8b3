#include "formats/graphdef/export/node_writer.h"

#include <limits>

#include "core/graph/ops/imported.h"

namespace ug::graphdef {
namespace {

using Kind = AttrValue::Kind;

AttrValue TypeValue(DType dtype) {
  return {.kind = Kind::kType, .ints = {static_cast<int>(dtype)}};
}
AttrValue IntValue(int64_t value) { return {.kind = Kind::kInt, .ints = {value}}; }

AttrValue TypeList(const Graph& graph, absl::Span<const int> values) {
  AttrValue types{.kind = Kind::kType, .list = true};
  for (const int id : values) types.ints.push_back(static_cast<int>(graph.spec(id).dtype));
  return types;
}

AttrValue ValueOf(const Attr& attr) {
  switch (attr.kind()) {
    case AttrKind::kBool:
      return {.kind = Kind::kBool, .ints = {attr.Int()}};
    case AttrKind::kFloat:
      return {.kind = Kind::kFloat, .real = static_cast<float>(attr.Float())};
    case AttrKind::kString:
      return {.kind = Kind::kString, .strings = {attr.String()}};
    case AttrKind::kType:
      return TypeValue(attr.Type());
    case AttrKind::kInts:
      return {.kind = Kind::kInt, .list = true, .ints = {attr.Ints().begin(), attr.Ints().end()}};
    case AttrKind::kTensor:
      return {.kind = Kind::kTensor, .tensor = Tensor::AsLiteral(attr.As<Tensor>())};
    default:
      return IntValue(attr.Int());
  }
}

// The attributes that follow from the inputs.
void AddInputAttrs(const Graph& graph, const Node& node, NodeDef& def) {
  const std::vector<InputDef>& inputs = node.op.def().inputs;
  absl::Span<const int> rest = node.inputs;
  for (const InputDef& input : inputs) {
    const size_t count = input.list ? node.inputs.size() + 1 - inputs.size() : 1;
    const bool mixed = input.list && input.count_attr.empty();
    if (!input.count_attr.empty())
      def.attrs.emplace_back(input.count_attr, IntValue(static_cast<int64_t>(count)));
    if (!input.type_attr.empty() && def.Find(input.type_attr, Kind::kType) == nullptr) {
      def.attrs.emplace_back(input.type_attr, mixed ? TypeList(graph, rest.first(count))
                                                    : TypeValue(graph.spec(rest[0]).dtype));
    }
    rest.remove_prefix(count);
  }
}

// The attributes that follow from the outputs.
void AddOutputAttrs(const Graph& graph, const Node& node, NodeDef& def) {
  const Op& op = node.op;
  AttrValue shapes{.kind = Kind::kShape, .list = !op.Is(OpKind::kParameter)};
  for (const int id : node.outputs) shapes.shapes.push_back(graph.spec(id).shape);
  if (op.Is(OpKind::kConstant) || op.Is(OpKind::kParameter)) {
    def.attrs.emplace_back("dtype", TypeValue(graph.spec(node.outputs[0]).dtype));
  }
  if (op.Is(OpKind::kParameter)) def.attrs.emplace_back("shape", shapes);
  if (op.Is(OpKind::kBranch)) def.attrs.emplace_back("Tout", TypeList(graph, node.outputs));
  if (op.Is(OpKind::kBranch) || op.Is(OpKind::kLoop)) {
    // Without these TensorFlow takes a loop variable to keep the shape that it starts with.
    def.attrs.emplace_back("output_shapes", shapes);
    if (!IsStateful(op)) def.op = "Stateless" + def.op;
  }
}

// TensorFlow's op has one input. For several there is what tf.custom_gradient writes, with the name
// of a gradient that nobody has registered.
void WritePreventGradient(const Graph& graph, const Node& node, NodeDef& def) {
  if (node.inputs.size() == 1) {
    def.op = "PreventGradient";
    def.attrs = {{"T", TypeValue(graph.spec(node.inputs[0]).dtype)},
                 {"message", ValueOf(node.op.attr("message"))}};
  } else {
    def.op = "IdentityN";
    def.attrs = {{"T", TypeList(graph, node.inputs)},
                 {"_gradient_op_type", ValueOf("UnigradGradientNotExported")}};
  }
}

// Gives `def` the stock op that stands for an internal one, and adds the nodes that this needs.
// Their names end in '/', which ours never do.
void WriteInternal(const Graph& graph, const Node& node, Level level, NodeDef& def,
                   std::vector<NodeDef>& nodes) {
  if (node.op.Is("_NextSeed")) {
    const auto add_input = [&](const char* name, const Shape& shape, int64_t value) {
      const AttrValue tensor{.kind = Kind::kTensor,
                             .tensor = Tensor::Literal(DType::kInt64, shape, {value})};
      nodes.push_back({Message(def.name, "/", name, "/"),
                       "Const",
                       {},
                       def.device,
                       {{"dtype", TypeValue(DType::kInt64)}, {"value", tensor}}});
      def.inputs.push_back(nodes.back().name + (level == Level::kTop ? "" : ":output:0"));
    };
    add_input("shape", {1}, 2);
    add_input("min", {}, 0);
    add_input("max", {}, std::numeric_limits<int32_t>::max());
    def.op = "RandomUniformInt";
    def.attrs = {{"T", TypeValue(DType::kInt64)},
                 {"Tout", TypeValue(DType::kInt64)},
                 {"seed", IntValue(node.op.attr("stream").As<SeedStream>().key)}};
    return;
  }
  if (node.op.Is("_PreventGradient")) return WritePreventGradient(graph, node, def);
  def.op = "Identity";
  def.attrs = {{"T", TypeValue(graph.spec(node.inputs[0]).dtype)}};
  if (node.op.Is("_Assert")) {
    // TensorFlow's shows at least one tensor, so the condition goes among them.
    nodes.push_back({def.name + "/Assert/",
                     "Assert",
                     def.inputs,
                     def.device,
                     {{"T", TypeList(graph, node.inputs)}}});
    nodes.back().inputs.insert(nodes.back().inputs.begin(), def.inputs[0]);
    def.inputs = {def.inputs[0], "^" + nodes.back().name};
    return;
  }
  for (int i = 1; i < node.inputs.size(); ++i) {
    def.inputs[i] = "^" + std::string(graph.producer(node.inputs[i]).op.name());
  }
}

}  // namespace

std::string Reference(const Graph& graph, int value, Level level) {
  const Node& node = graph.producer(value);
  std::string name(node.op.name());
  const int index = value - node.outputs[0];
  if (level == Level::kTop) return index == 0 ? name : Message(name, ":", index);
  if (node.op.Is(OpKind::kParameter)) return name;
  const std::vector<OutputDef>& outputs = node.op.def().outputs;
  return outputs.size() == 1 ? Message(name, ":", outputs[0].name, ":", index)
                             : Message(name, ":", outputs[index].name, ":0");
}

StatusOr<std::vector<NodeDef>> WriteNodes(const Graph& graph, Level level,
                                          AddFunction add_function) {
  std::vector<NodeDef> nodes;
  for (const Node& node : graph.nodes) {
    const Op& op = node.op;
    if (level == Level::kFunction && op.Is(OpKind::kParameter)) continue;
    NodeDef def{std::string(op.name()), op.type()};
    if (op.device() != kAnyDevice) def.device = Message("/device:CPU:", op.device());
    for (const int id : node.inputs) def.inputs.push_back(Reference(graph, id, level));
    if (op.type().starts_with('_')) {
      WriteInternal(graph, node, level, def, nodes);
    } else {
      for (int i = 0; i < op.def().attrs.size(); ++i) {
        AttrValue value = ValueOf(op.attr_at(i));
        if (const Graph* inner = SubgraphAt(op, i)) {
          value = {.kind = Kind::kFunction};
          UG_ASSIGN_OR_RETURN(value.strings.emplace_back(), add_function(*inner));
        }
        def.attrs.emplace_back(op.def().attrs[i].name, std::move(value));
      }
      AddInputAttrs(graph, node, def);
      AddOutputAttrs(graph, node, def);
    }
    nodes.push_back(std::move(def));
  }
  return nodes;
}

}  // namespace ug::graphdef
