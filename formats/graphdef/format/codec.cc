#include "formats/graphdef/format/codec.h"

#include <google/protobuf/io/coded_stream.h>
#include <google/protobuf/io/tokenizer.h>
#include <google/protobuf/io/zero_copy_stream_impl_lite.h>
#include <google/protobuf/stubs/common.h>
#include <google/protobuf/text_format.h>
#include <unigrad_graphdef.pb.h>

#include "core/base/limits.h"
#include "core/platform/fork.h"
#include "core/tensor/hash_map.h"
#include "formats/graphdef/format/constants.h"
#include "formats/graphdef/format/other_formats.h"

namespace ug::graphdef {
namespace {

namespace pb = ::unigrad::graphdef;
namespace protobuf = ::google::protobuf;
using Kind = AttrValue::Kind;

// In an arena, because protobuf loses parts of a message on the heap when an allocation fails.
pb::GraphDef& NewMessage(protobuf::Arena& arena) {
  return *pb::GraphDef::default_instance().New(&arena);
}

// Without a collector protobuf prints what it finds.
class FirstError final : public protobuf::io::ErrorCollector {
 public:
#if GOOGLE_PROTOBUF_VERSION >= 4022000
  void RecordError(int line, int column, absl::string_view message) override {
#else
  void AddError(int line, int column, const std::string& message) override {
#endif
    status_.Update(InvalidArgument("line ", line + 1, ", column ", column + 1, ": ", message));
  }
  const Status& status() const { return status_; }

 private:
  Status status_;
};

Status ParseText(std::string_view text, pb::GraphDef& graph,
                 protobuf::TextFormat::ParseInfoTree* places = nullptr) {
  constexpr int kMaxDepth = 100;
  FirstError errors;
  protobuf::TextFormat::Parser parser;
  parser.RecordErrorsTo(&errors);
  parser.WriteLocationsTo(places);
  parser.SetRecursionLimit(kMaxDepth);
  protobuf::io::ArrayInputStream stream(text.data(), static_cast<int>(text.size()));
  if (parser.Parse(&stream, &graph)) return errors.status();
  return errors.status().ok() ? InvalidArgument("the text is not a GraphDef") : errors.status();
}

std::string_view WithoutByteOrderMark(std::string_view bytes) {
  constexpr std::string_view kMark = "\xef\xbb\xbf";
  return bytes.substr(bytes.starts_with(kMark) ? kMark.size() : 0);
}

// Goes through a text by the lines and columns that its parser counts.
class TextCursor {
 public:
  explicit TextCursor(std::string_view text) : rest_(text) {}

  std::string_view rest() const { return rest_; }
  // Moves on, and returns what it has passed.
  std::string_view UpTo(const protobuf::TextFormat::ParseLocation& place) {
    constexpr int kTabWidth = 8;
    size_t count = 0;
    for (; count < rest_.size() && std::pair(line_, column_) < std::pair(place.line, place.column);
         ++count) {
      column_ += rest_[count] == '\t' ? kTabWidth - column_ % kTabWidth : 1;
      if (rest_[count] == '\n') std::tie(line_, column_) = std::pair(line_ + 1, 0);
    }
    return std::exchange(rest_, rest_.substr(count)).substr(0, count);
  }

 private:
  std::string_view rest_;
  int line_ = 0;
  int column_ = 0;
};

// Protobuf builds its tables for a schema at their first use, and crashes later if an allocation
// fails meanwhile. So that happens as the library is loaded.
[[gnu::constructor]] void BuildSchemaTables() {
  pb::GraphDef graph;
  ParseText("node { attr { value { tensor {} } } }", graph).IgnoreError();
}

// Goes through the fields at the top, which are all messages, to find the one at fault.
Status LocateFault(std::string_view bytes) {
  protobuf::io::CodedInputStream stream(reinterpret_cast<const uint8_t*>(bytes.data()),
                                        static_cast<int>(bytes.size()));
  std::string after;
  while (true) {
    const int start = stream.CurrentPosition();
    const uint32_t tag = stream.ReadTag();
    uint32_t length = 0;
    const bool is_message = (tag & 7) == 2;
    if (is_message && (!stream.ReadVarint32(&length) || length > bytes.size() ||
                       !stream.Skip(static_cast<int>(length)))) {
      return InvalidArgument("the GraphDef is cut off: what begins at byte ", start, after,
                             " runs past the end, at byte ", bytes.size());
    }
    pb::GraphDef part;
    if (!is_message || !part.ParseFromArray(&bytes[start], stream.CurrentPosition() - start)) {
      return InvalidArgument("this is not a GraphDef, or it is corrupt from byte ", start, after);
    }
    if (part.node_size() > 0) after = Message(", after node '", part.node(0).name(), "',");
  }
}

// A MetaGraphDef has one description in field 1, and then its graph in field 2.
bool IsMetaGraph(std::string_view bytes) {
  protobuf::io::CodedInputStream stream(reinterpret_cast<const uint8_t*>(bytes.data()),
                                        static_cast<int>(bytes.size()));
  const auto field = [&](uint32_t number, std::string& contents) {
    int length = 0;
    return stream.ReadTag() == (number << 3 | 2) && stream.ReadVarintSizeAsInt(&length) &&
           length <= bytes.size() && stream.ReadString(&contents, length);
  };
  std::string contents;
  pb::GraphDef inner;
  return field(1, contents) && field(2, contents) && inner.ParseFromString(contents) &&
         inner.node_size() > 0 && !inner.node(0).op().empty();
}

Status CheckNodeCount(int64_t count) {
  if (count <= kMaxGraphNodes) return OkStatus();
  return InvalidArgument("the GraphDef has more than ", kMaxGraphNodes, " nodes");
}

// Those in front of the first other field. Parsed, a node takes many times its bytes.
int64_t CountLeadingNodes(std::string_view bytes) {
  protobuf::io::CodedInputStream stream(reinterpret_cast<const uint8_t*>(bytes.data()),
                                        static_cast<int>(bytes.size()));
  int64_t count = 0;
  int length = 0;
  while (count <= kMaxGraphNodes && stream.ReadTag() == (1 << 3 | 2) &&
         stream.ReadVarintSizeAsInt(&length) && stream.Skip(length)) {
    ++count;
  }
  return count;
}

Status ParseBinary(std::string_view bytes, pb::GraphDef& graph) {
  UG_RETURN_IF_ERROR(CheckNodeCount(CountLeadingNodes(bytes)));
  if (IsMetaGraph(bytes)) return RefuseOther(files::FileFormat::kMetaGraph);
  return graph.ParseFromArray(bytes.data(), static_cast<int>(bytes.size())) ? OkStatus()
                                                                            : LocateFault(bytes);
}

int WithoutReference(int dtype) {
  constexpr int kOffset = pb::DT_FLOAT_REF - pb::DT_FLOAT;
  return dtype > kOffset ? dtype - kOffset : dtype;
}

StatusOr<Shape> Read(const pb::TensorShape& from) {
  if (from.unknown_rank()) return Shape::Unknown();
  Dims dims;
  for (const auto& dim : from.dim()) dims.push_back(dim.size());
  if (std::ranges::any_of(dims, [](int64_t size) { return size < kUnknown; }) ||
      !Shape(dims).WithinLimits()) {
    return InvalidArgument(dims, " is not a valid shape");
  }
  return Shape(dims);
}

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
        const Shape shape = Read(tensor.tensor_shape()).value_or(Shape::Unknown());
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
            : from.type_size() > 0  ? Kind::kType
            : from.s_size() > 0     ? Kind::kString
            : from.func_size() > 0  ? Kind::kFunction
            : from.shape_size() > 0 ? Kind::kShape
                                    : Kind::kNone;
  to.ints.assign(from.i().begin(), from.i().end());
  for (const int type : from.type()) to.ints.push_back(WithoutReference(type));
  to.strings.assign(from.s().begin(), from.s().end());
  for (const auto& function : from.func()) to.strings.push_back(function.name());
  for (const pb::TensorShape& shape : from.shape()) {
    UG_ASSIGN_OR_RETURN(to.shapes.emplace_back(), Read(shape));
  }
  return OkStatus();
}

Status Read(const pb::Tensor& from, AttrValue& to) {
  to.kind = Kind::kTensor;
  to.ints = {from.dtype()};
  to.strings.assign(from.string_val().begin(), from.string_val().end());
  UG_ASSIGN_OR_RETURN(Shape shape, Read(from.tensor_shape()));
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
    UG_ASSIGN_OR_RETURN(to.shapes.emplace_back(), Read(from.shape()));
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

void Write(const Shape& from, pb::TensorShape& to) {
  to.set_unknown_rank(!from.ranked());
  for (const int64_t size : from.dims()) to.add_dim()->set_size(size);
}

void WriteList(const AttrValue& from, pb::AttrValue::List& to) {
  for (const int64_t value : from.ints) {
    if (from.kind == Kind::kType) {
      to.add_type(static_cast<pb::DataType>(value));
    } else {
      to.add_i(value);
    }
  }
  for (const Shape& shape : from.shapes) Write(shape, *to.add_shape());
}

void Write(const Tensor& from, pb::Tensor& to) {
  to.Clear();
  to.set_dtype(static_cast<pb::DataType>(from.dtype()));
  Write(from.shape(), *to.mutable_tensor_shape());
  to.set_tensor_content(from.data(), from.bytes());
}

void Write(const AttrValue& from, pb::AttrValue& to) {
  if (from.list) return WriteList(from, *to.mutable_list());
  if (from.kind == Kind::kBool) to.set_b(from.ints[0] != 0);
  if (from.kind == Kind::kInt) to.set_i(from.ints[0]);
  if (from.kind == Kind::kType) to.set_type(static_cast<pb::DataType>(from.ints[0]));
  if (from.kind == Kind::kFloat) to.set_f(from.real);
  if (from.kind == Kind::kString) to.set_s(from.strings[0]);
  if (from.kind == Kind::kFunction) to.mutable_func()->set_name(from.strings[0]);
  if (from.kind == Kind::kShape) Write(from.shapes[0], *to.mutable_shape());
  if (from.kind == Kind::kTensor) Write(*from.tensor, *to.mutable_tensor());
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

Status CheckFileSize(uint64_t bytes) {
  if (bytes <= kMaxGraphBytes) return OkStatus();
  return InvalidArgument("a GraphDef cannot be over 2 GiB, and this is ", bytes, " bytes");
}

StatusOr<GraphDef> Decode(std::string_view bytes) {
  UG_RETURN_IF_ERROR(CheckFileSize(bytes.size()));
  bytes = WithoutByteOrderMark(bytes);
  const files::FileFormat format = files::FormatOf(bytes);
  const std::lock_guard hold(kForkGate);  // Protobuf has locks of its own.
  protobuf::Arena arena;
  pb::GraphDef& message = NewMessage(arena);
  Status parsed =
      format == files::FileFormat::kText ? ParseText(bytes, message) : ParseBinary(bytes, message);
  if (message.node_size() == 0)
    parsed.Update(InvalidArgument("this is not a GraphDef, or it has no nodes"));
  if (!parsed.ok()) return Describe(format) != nullptr ? RefuseOther(format) : parsed;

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

StatusOr<std::string> Encode(const GraphDef& graph, Encoding encoding) {
  const std::lock_guard hold(kForkGate);
  protobuf::Arena arena;
  pb::GraphDef& message = NewMessage(arena);
  Write(graph.nodes, *message.mutable_node());
  for (const FunctionDef& function : graph.functions) {
    Write(function, *message.mutable_library()->add_function());
  }
  message.mutable_versions()->set_producer(graph.producer);
  UG_RETURN_IF_ERROR(CheckFileSize(message.ByteSizeLong()));
  if (encoding == Encoding::kBinary) return message.SerializeAsString();
  std::string text;
  if (protobuf::TextFormat::PrintToString(message, &text)) return text;
  return absl::ResourceExhaustedError("the graph is too large to write as text");
}

StatusOr<std::string> ReplaceConstants(std::string_view bytes,
                                       const std::map<int, const Tensor*>& values) {
  const std::string_view body = WithoutByteOrderMark(bytes);
  const bool text = files::FormatOf(body) == files::FileFormat::kText;
  const std::lock_guard hold(kForkGate);
  protobuf::Arena arena;
  pb::GraphDef& message = NewMessage(arena);
  protobuf::TextFormat::ParseInfoTree places;
  UG_RETURN_IF_ERROR(text ? ParseText(body, message, &places) : ParseBinary(body, message));
  // The text parser drops comments and the fields that we lack, so text is edited where it stands.
  std::string edited(bytes.substr(0, bytes.size() - body.size()));
  TextCursor cursor(body);
  for (const auto& [n, value] : values) {
    auto& attrs = *message.mutable_node(n)->mutable_attr();
    int a = 0;
    while (attrs[a].key() != "value") ++a;
    pb::Tensor& tensor = *attrs[a].mutable_value()->mutable_tensor();
    Write(*value, tensor);
    if (!text) continue;
    const auto field = [](const protobuf::Message& of, const char* name) {
      return of.GetDescriptor()->FindFieldByName(name);
    };
    const auto range = places.GetTreeForNested(field(message, "node"), n)
                           ->GetTreeForNested(field(message.node(n), "attr"), a)
                           ->GetTreeForNested(field(attrs[a], "value"), -1)
                           ->GetLocationRange(field(attrs[a].value(), "tensor"), -1);
    protobuf::TextFormat::Printer printer;
    printer.SetSingleLineMode(true);
    std::string printed;
    printer.PrintToString(tensor, &printed);
    edited.append(cursor.UpTo(range.start)).append("tensor { ").append(printed).append("}");
    cursor.UpTo(range.end);
  }
  UG_RETURN_IF_ERROR(
      CheckFileSize(text ? edited.size() + cursor.rest().size() : message.ByteSizeLong()));
  return text ? edited.append(cursor.rest()) : message.SerializeAsString();
}

std::string TensorFlowName(int64_t dtype) {
  const int number = static_cast<int>(dtype);
  return pb::DataType_IsValid(number) ? pb::DataType_Name(number) : Message("dtype ", dtype);
}

}  // namespace ug::graphdef
