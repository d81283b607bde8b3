#include "formats/graphdef/export/node_writer.h"

#include <limits>

#include "core/context/device.h"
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
  if (op.def().source()) {
    def.attrs.emplace_back("dtype", TypeValue(graph.spec(node.outputs[0]).dtype));
  }
  for (size_t i = 0; i < op.def().outputs.size(); ++i) {
    const std::string& name = op.def().outputs[i].type_attr;
    if (!name.empty()) def.attrs.emplace_back(name, TypeValue(graph.spec(node.outputs[i]).dtype));
  }
  if (op.Is(OpKind::kParameter)) def.attrs.emplace_back("shape", shapes);
  if (op.Is(OpKind::kBranch)) def.attrs.emplace_back("Tout", TypeList(graph, node.outputs));
  if (op.def().control_flow()) {
    // Without these TensorFlow takes a loop variable to keep the shape that it starts with.
    def.attrs.emplace_back("output_shapes", shapes);
    if (!IsStateful(op)) def.op = "Stateless" + def.op;
  }
}

// An internal op on its way to a file. Any nodes that it adds have names that end in '/', which
// ours never do.
struct Draft {
  const Graph& graph;
  const Node& node;
  Level level;
  NodeDef& def;
  std::vector<NodeDef>& nodes;

  void BecomeUnary(const char* op) const {
    def.op = op;
    def.attrs = {{"T", TypeValue(graph.spec(node.inputs[0]).dtype)}};
  }
};

// TensorFlow's op has one input. For several there is what tf.custom_gradient writes, with the name
// of a gradient that nobody has registered.
void WritePreventGradient(const Draft& d) {
  if (d.node.inputs.size() == 1) {
    d.BecomeUnary("PreventGradient");
    d.def.attrs.emplace_back("message", ValueOf(d.node.op.attr("message")));
  } else {
    d.def.op = "IdentityN";
    d.def.attrs = {{"T", TypeList(d.graph, d.node.inputs)},
                   {"_gradient_op_type", ValueOf("UnigradGradientNotExported")}};
  }
}

void WriteNextSeed(const Draft& d) {
  const auto add_input = [&](const char* name, const Shape& shape, int64_t value) {
    const AttrValue tensor{.kind = Kind::kTensor,
                           .tensor = Tensor::Literal(DType::kInt64, shape, {value})};
    d.nodes.push_back({Message(d.def.name, "/", name, "/"),
                       "Const",
                       {},
                       d.def.device,
                       {{"dtype", TypeValue(DType::kInt64)}, {"value", tensor}}});
    d.def.inputs.push_back(d.nodes.back().name + (d.level == Level::kTop ? "" : ":output:0"));
  };
  add_input("shape", {1}, 2);
  add_input("min", {}, 0);
  add_input("max", {}, std::numeric_limits<int32_t>::max());
  d.def.op = "RandomUniformInt";
  d.def.attrs = {{"T", TypeValue(DType::kInt64)},
                 {"Tout", TypeValue(DType::kInt64)},
                 {"seed", IntValue(d.node.op.attr("stream").As<SeedStream>().key)}};
}

// TensorFlow's shows at least one tensor, so the condition goes among them.
void WriteAssert(const Draft& d) {
  d.BecomeUnary("Identity");
  NodeDef& check = d.nodes.emplace_back(NodeDef{d.def.name + "/Assert/",
                                                "Assert",
                                                d.def.inputs,
                                                d.def.device,
                                                {{"T", TypeList(d.graph, d.node.inputs)}}});
  check.inputs.insert(check.inputs.begin(), d.def.inputs[0]);
  d.def.inputs = {d.def.inputs[0], "^" + check.name};
}

void WriteAfter(const Draft& d) {
  d.BecomeUnary("Identity");
  for (int i = 1; i < d.node.inputs.size(); ++i) {
    d.def.inputs[i] = "^" + std::string(d.graph.producer(d.node.inputs[i]).op.name());
  }
}

using Counterpart = void (*)(const Draft&);

// Null if there is none.
Counterpart CounterpartOf(const Op& op) {
  static constexpr std::pair<Name, Counterpart> kCounterparts[] = {
      {Name("_After"), WriteAfter},
      {Name("_Assert"), WriteAssert},
      {Name("_NextSeed"), WriteNextSeed},
      {Name("_PreventGradient"), WritePreventGradient},
  };
  for (const auto& [name, write] : kCounterparts) {
    if (op.Is(name)) return write;
  }
  return nullptr;
}

}  // namespace

bool HasCounterpart(const Op& op) { return CounterpartOf(op) != nullptr; }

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
    if (IsHostDevice(op.device())) def.device = Message("/device:CPU:", op.device());
    for (const int id : node.inputs) def.inputs.push_back(Reference(graph, id, level));
    if (const Counterpart write = CounterpartOf(op)) {
      write({graph, node, level, def, nodes});
    } else if (op.type().starts_with('_')) {
      return absl::UnimplementedError(Message("TensorFlow has no op like ", op.type()));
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
