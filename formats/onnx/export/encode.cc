#include "formats/onnx/export/encode.h"

#include <algorithm>
#include <set>

#include "formats/onnx/format/tensors.h"

namespace ug::onnx::writing {
namespace {

// The first that has kOpset.
constexpr int kIrVersion = 8;

enum AttributeType { kIntType = 2, kStringType, kTensorType, kGraphType, kIntsType = 7 };

class Encoder {
 public:
  explicit Encoder(const Builder& builder) : builder_(builder) {}

  void Name(const Named& named) {
    names_[named.value.id] = named.name;
    taken_.insert(named.name);
  }
  bool IsNeeded(int id) const { return needed_.contains(builder_.Number(id)); }
  void Need(int id) { needed_.insert(builder_.Number(id)); }

  // An open size of an input gets a name, by which a reader may fix it.
  void Describe(const Value& value, pb::ValueInfo& info, bool names_sizes = false) {
    info.set_name(NameOf(value.id));
    pb::Type* whole = info.mutable_type();
    if (value.sequence) whole = whole->mutable_sequence_type()->mutable_elem_type();
    pb::Type::Tensor& type = *whole->mutable_tensor_type();
    type.set_elem_type(NumberOf(value.dtype));
    if (!value.shape.ranked()) return;
    pb::Type::Shape& shape = *type.mutable_shape();
    for (int a = 0; a < value.shape.rank(); ++a) {
      pb::Type::Shape::Dim& dim = *shape.add_dim();
      if (value.shape[a] != kUnknown) {
        dim.set_dim_value(value.shape[a]);
      } else if (names_sizes) {
        dim.set_dim_param(Message(info.name(), "_size_", a));
      }
    }
  }

  // Goes backwards, so that all readers of a node come before it.
  void EncodeNodes(const Block& block, pb::Graph& graph) {
    for (size_t n = block.instructions.size(); n-- > 0;) {
      const Instruction& instruction = block.instructions[n];
      const auto is_needed = [&](int id) { return IsNeeded(id); };
      if (Checks(instruction) || std::ranges::any_of(instruction.outputs, is_needed)) {
        EncodeNode(instruction, *graph.add_node());
      }
    }
    std::reverse(graph.mutable_node()->pointer_begin(), graph.mutable_node()->pointer_end());
  }

 private:
  static bool Checks(const Instruction& instruction) {
    return !instruction.complaint.empty() ||
           std::ranges::any_of(instruction.attributes, [](const Attribute& attribute) {
             return attribute.value.kind() == AttrKind::kObject &&
                    attribute.value.As<Block>().checks;
           });
  }

  std::string NameOf(int id) {
    if (id < 0) return "";
    id = builder_.Number(id);
    if (const auto found = names_.find(id); found != names_.end()) return found->second;
    std::string name = Message("t", id);
    while (taken_.contains(name)) name += "_";
    return name;
  }

  void EncodeNode(const Instruction& instruction, pb::Node& node) {
    node.set_op_type(instruction.op);
    for (const int id : instruction.outputs) node.add_output(NameOf(id));
    for (const int id : instruction.inputs) {
      node.add_input(NameOf(id));
      if (id >= 0) Need(id);
    }
    // ONNX Runtime shows the name of a node that fails.
    if (!instruction.complaint.empty()) {
      node.set_name(Message(instruction.complaint, " (", node.output(0), ")"));
    }
    for (const auto& [name, value] : instruction.attributes) {
      pb::Attribute& attribute = *node.add_attribute();
      attribute.set_name(name);
      attribute.set_type(EncodeAttribute(value, attribute));
    }
  }

  AttributeType EncodeAttribute(const Attr& value, pb::Attribute& attribute) {
    switch (value.kind()) {
      case AttrKind::kString:
        attribute.set_s(value.String());
        return kStringType;
      case AttrKind::kInts:
        for (const int64_t entry : value.Ints()) attribute.add_ints(entry);
        return kIntsType;
      case AttrKind::kTensor:
        WriteTensor(value.As<Tensor>(), *attribute.mutable_t());
        return kTensorType;
      case AttrKind::kObject:
        attribute.mutable_g()->set_name(attribute.name());
        EncodeBody(value.As<Block>(), *attribute.mutable_g());
        return kGraphType;
      default:
        attribute.set_i(value.kind() == AttrKind::kType ? NumberOf(value.Type()) : value.Int());
        return kIntType;
    }
  }

  void EncodeBody(const Block& block, pb::Graph& graph) {
    for (const Value& parameter : block.parameters) Describe(parameter, *graph.add_input());
    for (const Value& result : block.results) {
      Describe(result, *graph.add_output());
      Need(result.id);
    }
    EncodeNodes(block, graph);
  }

  const Builder& builder_;
  std::map<int, std::string> names_;
  std::set<std::string> taken_;
  std::set<int> needed_;
};

}  // namespace

StatusOr<std::string> Encode(const Builder& builder, const std::string& name,
                             const std::vector<Named>& sources, const std::vector<Named>& outputs) {
  pb::Model model;
  model.set_ir_version(kIrVersion);
  model.set_producer_name("unigrad");
  model.add_opset_import()->set_version(kOpset);
  pb::Graph& graph = *model.mutable_graph();
  graph.set_name(name.empty() ? "function" : name);

  Encoder encoder(builder);
  for (const Named& source : sources) encoder.Name(source);
  for (const Named& output : outputs) {
    encoder.Name(output);
    encoder.Need(output.value.id);
    encoder.Describe(output.value, *graph.add_output());
  }
  encoder.EncodeNodes(builder.top(), graph);
  for (const Named& source : sources) {
    if (!source.stored) {
      encoder.Describe(source.value, *graph.add_input(), /*names_sizes=*/true);
    } else if (encoder.IsNeeded(source.value.id)) {
      pb::Tensor& initializer = *graph.add_initializer();
      initializer.set_name(source.name);
      WriteTensor(*source.stored, initializer);
    }
  }
  if (const size_t bytes = model.ByteSizeLong(); bytes > INT32_MAX) {
    return absl::ResourceExhaustedError(
        Message("the file would have ", bytes, " bytes, but one can hold only 2 GiB; ",
                "make the largest tensors that the function uses its inputs"));
  }
  return model.SerializeAsString();
}

}  // namespace ug::onnx::writing
