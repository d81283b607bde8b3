#include "formats/graphdef/format/messages.h"

#include "core/base/limits.h"
#include "core/tensor/hash_map.h"
#include "formats/graphdef/format/constants.h"

namespace ug::graphdef {
namespace {

using Kind = AttrValue::Kind;

// A few bytes can stand for a constant of any size, so all are added up before one is made.
Status CheckClaims(const pb::GraphDef& graph) {
  std::vector<const protobuf::RepeatedPtrField<pb::NodeDef>*> blocks = {&graph.node()};
  for (const pb::FunctionDef& function : graph.library().function())
    blocks.push_back(&function.node_def());
  int64_t nodes = 0;
  int64_t bytes = 0;
  for (const auto* block : blocks) {
    UG_RETURN_IF_ERROR(CheckNodeCount(nodes += block->size()));
    for (const pb::NodeDef& node : *block) {
      for (const auto& entry : node.attr()) {
        const pb::Tensor& tensor = entry.value().tensor();
        const Shape shape = ReadShape(tensor.tensor_shape()).value_or(Shape::Unknown());
        if (shape.known())
          bytes += shape.size() * InfoOf(InfoOf(static_cast<DType>(tensor.dtype())).loads_as).size;
        if (bytes <= kMaxGraphBytes) continue;
        return InvalidArgument("node '", node.name(), "': a constant of shape ", shape,
                               " takes the graph past the 2 GiB that a GraphDef can hold");
      }
    }
  }
  return OkStatus();
}

Status Read(const pb::AttrValue::List& from, AttrValue& to) {
  to.list = true;
  to.kind = from.i_size() > 0       ? Kind::kInt
            : from.f_size() > 0     ? Kind::kFloat
            : from.type_size() > 0  ? Kind::kType
            : from.s_size() > 0     ? Kind::kString
            : from.func_size() > 0  ? Kind::kFunction
            : from.shape_size() > 0 ? Kind::kShape
                                    : Kind::kNone;
  to.reals.assign(from.f().begin(), from.f().end());
  to.ints.assign(from.i().begin(), from.i().end());
  for (const int type : from.type()) to.ints.push_back(WithoutReference(type));
  to.strings.assign(from.s().begin(), from.s().end());
  for (const auto& function : from.func()) to.strings.push_back(function.name());
  for (const pb::TensorShape& shape : from.shape()) {
    UG_ASSIGN_OR_RETURN(to.shapes.emplace_back(), ReadShape(shape));
  }
  return OkStatus();
}

Status Read(const pb::Tensor& from, AttrValue& to) {
  to.kind = Kind::kTensor;
  to.ints = {from.dtype()};
  to.strings.assign(from.string_val().begin(), from.string_val().end());
  UG_ASSIGN_OR_RETURN(Shape shape, ReadShape(from.tensor_shape()));
  UG_ASSIGN_OR_RETURN(
      to.tensor,
      ReadConstant({from.dtype(), std::move(shape), from.tensor_content(), from.float_val(),
                    from.double_val(), from.int_val(), from.int64_val(), from.bool_val(),
                    from.half_val(), from.uint32_val(), from.uint64_val(), from.scomplex_val(),
                    from.dcomplex_val()}));
  return OkStatus();
}

Status Read(const pb::AttrValue& from, AttrValue& to) {
  if (from.has_list()) return Read(from.list(), to);
  if (from.has_tensor()) return Read(from.tensor(), to);
  if (from.has_shape()) {
    to.kind = Kind::kShape;
    UG_ASSIGN_OR_RETURN(to.shapes.emplace_back(), ReadShape(from.shape()));
  }
  if (from.has_b()) to = {.kind = Kind::kBool, .ints = {from.b() ? 1 : 0}};
  if (from.has_i()) to = {.kind = Kind::kInt, .ints = {from.i()}};
  if (from.has_type()) to = {.kind = Kind::kType, .ints = {WithoutReference(from.type())}};
  if (from.has_f()) to = {.kind = Kind::kFloat, .real = from.f()};
  if (from.has_s()) to = {.kind = Kind::kString, .strings = {from.s()}};
  if (from.has_func()) to = {.kind = Kind::kFunction, .strings = {from.func().name()}};
  if (from.has_placeholder()) to = {.kind = Kind::kParameter, .strings = {from.placeholder()}};
  return OkStatus();
}

Status Read(const protobuf::RepeatedPtrField<pb::NodeDef>& from, std::vector<NodeDef>& to) {
  for (const pb::NodeDef& node : from) {
    NodeDef& def = to.emplace_back(
        NodeDef{node.name(), node.op(), {node.input().begin(), node.input().end()}, node.device()});
    for (const auto& entry : node.attr()) {
      AttrValue value;
      const Status status = Read(entry.value(), value);
      if (status.ok()) {
        def.attrs.emplace_back(entry.key(), std::move(value));
      } else if (!entry.key().starts_with('_')) {
        return InvalidArgument("node '", def.name, "', attribute '", entry.key(),
                               "': ", status.message());
      }
    }
  }
  return OkStatus();
}

Status Read(const pb::FunctionDef& from, FunctionDef& to) {
  to.name = from.signature().name();
  for (const auto& argument : from.signature().input_arg()) {
    to.parameters.push_back({argument.name(), static_cast<DType>(argument.type())});
  }
  HashMap<std::string, std::string> sources;
  for (const auto& entry : from.ret()) sources[entry.key()] = entry.value();
  for (const auto& argument : from.signature().output_arg()) {
    to.results.push_back(
        {argument.name(), static_cast<DType>(argument.type()), sources[argument.name()]});
  }
  const Status status = Read(from.node_def(), to.nodes);
  return status.ok() ? status : InvalidArgument("function '", to.name, "', ", status.message());
}

void WriteList(const AttrValue& from, pb::AttrValue::List& to) {
  for (const int64_t value : from.ints) {
    if (from.kind == Kind::kType) {
      to.add_type(static_cast<pb::DataType>(value));
    } else {
      to.add_i(value);
    }
  }
  for (const Shape& shape : from.shapes) WriteShape(shape, *to.add_shape());
}

void Write(const AttrValue& from, pb::AttrValue& to) {
  if (from.list) return WriteList(from, *to.mutable_list());
  if (from.kind == Kind::kBool) to.set_b(from.ints[0] != 0);
  if (from.kind == Kind::kInt) to.set_i(from.ints[0]);
  if (from.kind == Kind::kType) to.set_type(static_cast<pb::DataType>(from.ints[0]));
  if (from.kind == Kind::kFloat) to.set_f(from.real);
  if (from.kind == Kind::kString) to.set_s(from.strings[0]);
  if (from.kind == Kind::kFunction) to.mutable_func()->set_name(from.strings[0]);
  if (from.kind == Kind::kShape) WriteShape(from.shapes[0], *to.mutable_shape());
  if (from.kind == Kind::kTensor) WriteTensor(*from.tensor, *to.mutable_tensor());
}

void Write(const std::vector<NodeDef>& from, protobuf::RepeatedPtrField<pb::NodeDef>& to) {
  for (const NodeDef& def : from) {
    pb::NodeDef& node = *to.Add();
    node.set_name(def.name);
    node.set_op(def.op);
    node.set_device(def.device);
    for (const std::string& input : def.inputs) node.add_input(input);
    for (const Attribute& attribute : def.attrs) {
      auto& entry = *node.add_attr();
      entry.set_key(attribute.first);
      Write(attribute.second, *entry.mutable_value());
    }
  }
}

void Write(const Argument& from, pb::FunctionDef::Argument& to) {
  to.set_name(from.name);
  to.set_type(static_cast<pb::DataType>(from.dtype));
}

void Write(const FunctionDef& from, pb::FunctionDef& to) {
  pb::FunctionDef::Signature& signature = *to.mutable_signature();
  signature.set_name(from.name);
  signature.set_is_stateful(from.stateful);
  for (const Argument& parameter : from.parameters) Write(parameter, *signature.add_input_arg());
  for (const Argument& result : from.results) {
    Write(result, *signature.add_output_arg());
    auto& entry = *to.add_ret();
    entry.set_key(result.name);
    entry.set_value(result.source);
  }
  Write(from.nodes, *to.mutable_node_def());
}

}  // namespace

Status CheckNodeCount(int64_t count) {
  if (count <= kMaxGraphNodes) return OkStatus();
  return InvalidArgument("the GraphDef has more than ", kMaxGraphNodes, " nodes");
}

int WithoutReference(int dtype) {
  constexpr int kOffset = pb::DT_FLOAT_REF - pb::DT_FLOAT;
  return dtype > kOffset ? dtype - kOffset : dtype;
}

StatusOr<Shape> ReadShape(const pb::TensorShape& from) {
  if (from.unknown_rank()) return Shape::Unknown();
  Dims dims;
  for (const auto& dim : from.dim()) dims.push_back(dim.size());
  if (std::ranges::any_of(dims, [](int64_t size) { return size < kUnknown; }) ||
      !Shape(dims).WithinLimits()) {
    return InvalidArgument(dims, " is not a valid shape");
  }
  return Shape(dims);
}

void WriteShape(const Shape& from, pb::TensorShape& to) {
  to.set_unknown_rank(!from.ranked());
  for (const int64_t size : from.dims()) to.add_dim()->set_size(size);
}

void WriteTensor(const Tensor& from, pb::Tensor& to) {
  to.Clear();
  to.set_dtype(static_cast<pb::DataType>(from.dtype()));
  WriteShape(from.shape(), *to.mutable_tensor_shape());
  to.set_tensor_content(from.data(), from.bytes());
}

StatusOr<GraphDef> ReadGraph(const pb::GraphDef& message) {
  GraphDef graph{.producer = message.versions().producer()};
  UG_RETURN_IF_ERROR(CheckClaims(message));
  UG_RETURN_IF_ERROR(Read(message.node(), graph.nodes));
  for (const pb::FunctionDef& function : message.library().function()) {
    UG_RETURN_IF_ERROR(Read(function, graph.functions.emplace_back()));
  }
  for (const auto& entry : message.library().gradient()) {
    graph.gradients.emplace_back(entry.function_name(), entry.gradient_func());
  }
  return graph;
}

void WriteGraph(const GraphDef& graph, pb::GraphDef& message) {
  Write(graph.nodes, *message.mutable_node());
  for (const FunctionDef& function : graph.functions) {
    Write(function, *message.mutable_library()->add_function());
  }
  message.mutable_versions()->set_producer(graph.producer);
}

}  // namespace ug::graphdef
