#include "formats/onnx/import/linker.h"

#include <algorithm>
#include <bit>
#include <map>
#include <optional>
#include <random>
#include <tuple>

#include "core/base/limits.h"
#include "formats/io/input_file.h"
#include "formats/onnx/import/attributes.h"

namespace ug::onnx::reader {
namespace {

using importer::Block;
using importer::Port;
using importer::Region;
using importer::Vertex;

template <typename T>
using Repeated = google::protobuf::RepeatedPtrField<T>;

constexpr int64_t kNewestOpset = 27;
// What the calls of local functions may come to. A node counts once more for every 256 bytes.
constexpr int64_t kMostInlinedNodes = 500'000;
// Stands for an optional input that a function is not given.
constexpr Port kAbsent{-1};

std::string_view DomainOf(std::string_view domain) { return domain == "ai.onnx" ? "" : domain; }

// A node that has one draws the same sequence in every process.
int64_t SeedOf(const importer::NodeDef& node) {
  using Kind = importer::AttrValue::Kind;
  if (const auto* seed = node.Find("seed", Kind::kFloat)) return std::bit_cast<int32_t>(seed->real);
  const importer::AttrValue* const seed = node.Find("seed", Kind::kInt);
  return seed != nullptr && !seed->list ? seed->ints[0] : std::random_device()();
}

// The names of one graph, or of one call of a function.
struct Frame {
  Block& block;
  int depth = 0;
  const Repeated<pb::Opset>* opsets = nullptr;  // Those of a function, in front of the model's.
  const AttributeMap* arguments = nullptr;      // Of the call that this is in.
  std::string call;                             // The name of that.
  // For a subgraph.
  Frame* outer = nullptr;
  Region* region = nullptr;
  std::vector<Port>* captures = nullptr;

  HashMap<std::string_view, Port> ports;
  HashMap<std::string_view, const pb::Type*> types;
};

class Linker {
 public:
  Linker(const Contents& contents, Program& program) : contents_(contents), program_(program) {
    for (const pb::Function& f : contents.model().functions())
      functions_[{DomainOf(f.domain()), f.name(), f.overload()}] = &f;
  }

  Status LinkModel() {
    const pb::Graph& graph = contents_.model().graph();
    Frame frame{program_.blocks.emplace_back()};
    UG_RETURN_IF_ERROR(AddInitializers(frame, graph));
    importer::Signature& signature = program_.signature;
    signature.name = importer::kDefaultSignature;
    const size_t num_initializers = frame.block.vertices.size();
    for (const pb::ValueInfo& input : graph.input()) {
      // An initializer may be listed as an input, to say that it can be fed.
      const auto found = frame.ports.find(input.name());
      if (found != frame.ports.end() && found->second.vertex < num_initializers) continue;
      const int v = AddVertex(frame, input.name(), "input", Operation::Role::kInput);
      UG_RETURN_IF_ERROR(Define(frame, input.name(), {v}));
      const StatusOr<TensorSpec> spec = DeclaredSpec(input.type());
      frame.block.vertices[v].problem = spec.status();
      signature.inputs.push_back({input.name(), input.name(), spec.value_or(TensorSpec())});
    }
    UG_RETURN_IF_ERROR(LinkNodes(frame, graph.node()));
    for (const pb::ValueInfo& output : graph.output()) {
      UG_RETURN_IF_ERROR(Find(frame, output.name(), "the graph's output").status());
      signature.outputs.push_back(
          {output.name(), output.name(), DeclaredSpec(output.type()).value_or(TensorSpec())});
    }
    return OkStatus();
  }

 private:
  // The vertex of a node's op, if it has one, and that of each output that has a name.
  struct Placed {
    int op = -1;
    std::vector<int> outputs;
  };

  static Operation& OperationAt(Frame& frame, int v) {
    return const_cast<Operation&>(OperationOf(frame.block.vertices[v]));
  }

  static TensorSpec Declared(const Frame& frame, std::string_view value) {
    const auto type = frame.types.find(value);
    return type != frame.types.end() ? DeclaredSpec(*type->second).value_or(TensorSpec())
                                     : TensorSpec();
  }

  // A name that ends in '/' gives way to those of the main graph's values.
  int AddVertex(Frame& frame, const std::string& value, std::string op, Operation::Role role) {
    Operation& operation = *program_.operations.emplace_back(New<Operation>());
    operation.name = frame.call.empty() ? value : Message(frame.call, "/", value, "/");
    operation.op = std::move(op);
    operation.role = role;
    operation.declared = {Declared(frame, value)};
    frame.block.vertices.push_back({&operation, operation.op});
    return static_cast<int>(frame.block.vertices.size()) - 1;
  }

  static Status Define(Frame& frame, std::string_view name, Port port) {
    if (frame.ports.try_emplace(name, port).second) return OkStatus();
    return InvalidArgument("the value ", files::Quoted(name), " is defined twice");
  }

  std::optional<Port> Lookup(Frame& frame, const std::string& name) {
    if (const auto found = frame.ports.find(name); found != frame.ports.end()) return found->second;
    const std::optional<Port> outside = frame.outer ? Lookup(*frame.outer, name) : std::nullopt;
    if (!outside || *outside == kAbsent) return outside;
    frame.captures->push_back(*outside);
    const Port parameter{AddVertex(frame, name, "input", Operation::Role::kInput)};
    frame.region->parameters.push_back(parameter);
    return frame.ports[name] = parameter;
  }

  StatusOr<Port> Find(Frame& frame, const std::string& name, const std::string& user,
                      bool optional = false) {
    const std::optional<Port> port = name.empty() ? kAbsent : Lookup(frame, name);
    if (port && (optional || *port != kAbsent)) return *port;
    return InvalidArgument(user, " ", files::Quoted(name),
                           " is no input, initializer or output of a node");
  }

  Status AddInitializer(Frame& frame, const std::string& name, const StatusOr<TensorRef>& value) {
    const int v = AddVertex(frame, name, "initializer", Operation::Role::kInitializer);
    Operation& operation = OperationAt(frame, v);
    frame.block.vertices[v].problem = value.status();
    operation.value = value.value_or(nullptr);
    if (frame.depth == 0 && value.ok()) {
      operation.weight = static_cast<int>(program_.weights.size());
      program_.weights.push_back({name, *value});
    }
    return Define(frame, name, {v});
  }

  Status AddInitializers(Frame& frame, const pb::Graph& graph) {
    for (const auto* infos : {&graph.input(), &graph.output(), &graph.value_info()}) {
      for (const pb::ValueInfo& info : *infos) frame.types.try_emplace(info.name(), &info.type());
    }
    for (const pb::Tensor& tensor : graph.initializer())
      UG_RETURN_IF_ERROR(AddInitializer(frame, tensor.name(), contents_.Value(tensor)));
    for (const pb::SparseTensor& tensor : graph.sparse_initializer())
      UG_RETURN_IF_ERROR(AddInitializer(frame, tensor.values().name(), contents_.Value(tensor)));
    return OkStatus();
  }

  static std::string TypeOf(const pb::Node& node) {
    return DomainOf(node.domain()).empty() ? node.op_type()
                                           : Message(node.domain(), ".", node.op_type());
  }

  // Null for an op that has a rule, or that the model does not define.
  const pb::Function* Callee(const pb::Node& node) const {
    const auto found = functions_.find({DomainOf(node.domain()), node.op_type(), node.overload()});
    return found != functions_.end() && !FindRule(TypeOf(node)) ? found->second : nullptr;
  }

  int64_t OpsetOf(const Frame& frame, std::string_view domain) const {
    for (const Repeated<pb::Opset>* opsets : {frame.opsets, &contents_.model().opset_import()}) {
      for (int i = 0; opsets != nullptr && i < opsets->size(); ++i) {
        if (DomainOf(opsets->Get(i).domain()) == domain) return opsets->Get(i).version();
      }
    }
    return contents_.model().opset_import().empty() ? 1 : 0;
  }

  // Every output gets its vertex first, since a file's nodes need not be in order.
  Status LinkNodes(Frame& frame, const Repeated<pb::Node>& nodes) {
    if (frame.depth > kMaxNesting) {
      return InvalidArgument("functions and subgraphs nest more than ", kMaxNesting,
                             " deep, or a function calls itself, at ", files::Quoted(frame.call));
    }
    std::vector<Placed> placed;
    for (const pb::Node& node : nodes) {
      UG_RETURN_IF_ERROR(Charge(frame, node));
      UG_RETURN_IF_ERROR(Place(frame, node, placed.emplace_back()));
    }
    for (int n = 0; n < nodes.size(); ++n) {
      if (placed[n].outputs.empty()) continue;
      UG_RETURN_IF_ERROR(placed[n].op >= 0 ? LinkOp(frame, nodes[n], placed[n].op)
                                           : LinkCall(frame, nodes[n], placed[n].outputs));
    }
    return OkStatus();
  }

  // Counts a message that is gone through again for each call.
  Status Charge(const Frame& frame, const google::protobuf::MessageLite& message) {
    if (frame.arguments == nullptr) return OkStatus();
    inlined_ += 1 + static_cast<int64_t>(message.ByteSizeLong() / 256);
    if (inlined_ <= kMostInlinedNodes) return OkStatus();
    return InvalidArgument("the model's functions expand to over ", kMostInlinedNodes,
                           " nodes, at ", files::Quoted(frame.call));
  }

  Status Place(Frame& frame, const pb::Node& node, Placed& placed) {
    const auto first = std::ranges::find_if_not(node.output(), &std::string::empty);
    if (first == node.output().end()) return OkStatus();
    const bool alone = node.output_size() == 1;
    if (Callee(node) == nullptr) {
      placed.op =
          AddVertex(frame, alone ? *first : *first + "/", TypeOf(node), Operation::Role::kOp);
    }
    for (int k = 0; k < node.output_size(); ++k) {
      const std::string& name = node.output(k);
      int& v = placed.outputs.emplace_back(alone ? placed.op : -1);
      if (name.empty()) continue;
      if (v < 0) {
        v = AddVertex(frame, name, "Identity", Operation::Role::kOutput);
        frame.block.vertices[v].inputs = {{placed.op, k}};
      }
      UG_RETURN_IF_ERROR(Define(frame, name, {v}));
    }
    return OkStatus();
  }

  Status LinkOp(Frame& frame, const pb::Node& node, int v) {
    Operation& operation = OperationAt(frame, v);
    operation.rule = FindRule(operation.op);
    operation.opset = OpsetOf(frame, DomainOf(node.domain()));
    operation.from_pytorch = contents_.model().producer_name() == "pytorch";
    operation.declared.clear();
    for (const std::string& name : node.output())
      operation.declared.push_back(Declared(frame, name));

    Vertex vertex{&operation, operation.op};
    vertex.expected.resize(node.output_size(), DType::kInvalid);
    const std::string user = Message("node ", files::Quoted(operation.name), ": its input");
    for (const std::string& name : node.input()) {
      UG_ASSIGN_OR_RETURN(const Port port, Find(frame, name, user, /*optional=*/true));
      operation.positions.push_back(port == kAbsent ? -1 : static_cast<int>(vertex.inputs.size()));
      if (port != kAbsent) vertex.inputs.push_back(port);
    }
    if (operation.rule == nullptr) {
      vertex.problem = absl::UnimplementedError("unigrad has no such op");
    } else if (operation.opset < 1 || operation.opset > kNewestOpset) {
      vertex.problem = absl::UnimplementedError(
          Message("the model's opset for it is ", operation.opset, ", not 1 to ", kNewestOpset));
    }
    for (const auto& [name, attribute] : AttributesOf(node, frame.arguments)) {
      UG_RETURN_IF_ERROR(Charge(frame, *attribute));
      if (attribute->has_g()) {
        operation.subgraphs.push_back({std::string(name)});
        UG_RETURN_IF_ERROR(LinkSubgraph(frame, attribute->g(), vertex, operation.subgraphs.back()));
        continue;
      }
      StatusOr<importer::AttrValue> value = ValueOf(*attribute, contents_);
      vertex.problem.Update(value.status());
      if (value.ok()) operation.attrs.emplace_back(name, *std::move(value));
    }
    if (operation.rule != nullptr && operation.rule->draws)
      operation.stream = New<SeedStream>(SeedOf(operation));
    frame.block.vertices[v] = std::move(vertex);
    return OkStatus();
  }

  // Adds a region to `vertex`, and to its inputs what the subgraph reads from outside.
  Status LinkSubgraph(Frame& outer, const pb::Graph& graph, Vertex& vertex,
                      Operation::Subgraph& subgraph) {
    Block& block = program_.blocks.emplace_back();
    block.place = Message("in a subgraph of ", files::Quoted(vertex.def->name), ", ");
    Region region{&block};
    Frame frame{block,      outer.depth + 1, outer.opsets, outer.arguments,
                outer.call, &outer,          &region,      &vertex.inputs};
    UG_RETURN_IF_ERROR(AddInitializers(frame, graph));
    for (const pb::ValueInfo& input : graph.input()) {
      if (frame.ports.contains(input.name())) continue;
      region.parameters.push_back(
          {AddVertex(frame, input.name(), "input", Operation::Role::kInput)});
      if (!input.name().empty()) frame.ports[input.name()] = region.parameters.back();
    }
    subgraph.num_inputs = static_cast<int>(region.parameters.size());
    subgraph.num_outputs = graph.output_size();
    UG_RETURN_IF_ERROR(LinkNodes(frame, graph.node()));
    for (const pb::ValueInfo& output : graph.output()) {
      UG_ASSIGN_OR_RETURN(const Port result,
                          Find(frame, output.name(), block.place + "the output"));
      region.results.push_back(result);
    }
    vertex.regions.push_back(std::move(region));
    return OkStatus();
  }

  Status LinkCall(Frame& caller, const pb::Node& node, const std::vector<int>& outputs) {
    const pb::Function& function = *Callee(node);
    const std::string user = Message("function ", files::Quoted(TypeOf(node)), ": ");
    if (node.input_size() > function.input_size() || outputs.size() > function.output_size()) {
      return InvalidArgument(user, "it has ", function.input_size(), " inputs and ",
                             function.output_size(), " outputs, but is called with ",
                             node.input_size(), " and ", outputs.size());
    }
    AttributeMap arguments = AttributesOf(node, caller.arguments);
    for (const pb::Attribute& attribute : function.attribute_proto())
      arguments.try_emplace(attribute.name(), &attribute);
    // However deep the calls go, the names stay short.
    Frame frame{caller.block, caller.depth + 1, &function.opset_import(), &arguments,
                caller.call.empty()
                    ? node.output(0).substr(0, 200) + "/" + node.op_type().substr(0, 50)
                    : caller.call};
    inlined_ += (function.input_size() + function.attribute_proto_size()) / 16;
    for (int i = 0; i < function.input_size(); ++i) {
      UG_ASSIGN_OR_RETURN(frame.ports[function.input(i)],
                          i < node.input_size()
                              ? Find(caller, node.input(i), user + "its input", /*optional=*/true)
                              : kAbsent);
    }
    UG_RETURN_IF_ERROR(LinkNodes(frame, function.node()));
    for (int k = 0; k < outputs.size(); ++k) {
      if (outputs[k] < 0) continue;
      UG_ASSIGN_OR_RETURN(const Port result, Find(frame, function.output(k), user + "its output"));
      frame.block.vertices[outputs[k]].inputs = {result};
    }
    return OkStatus();
  }

  const Contents& contents_;
  Program& program_;
  // By domain, name and overload.
  std::map<std::tuple<std::string_view, std::string_view, std::string_view>, const pb::Function*>
      functions_;
  int64_t inlined_ = 0;
};

}  // namespace

Status Link(const Contents& contents, Program& program) {
  return Linker(contents, program).LinkModel();
}

}  // namespace ug::onnx::reader
