#include "formats/graphdef/format/codec.h"

#include <google/protobuf/io/coded_stream.h>
#include <google/protobuf/text_format.h>
#include <unigrad_graphdef.pb.h>

#include "core/base/limits.h"
#include "core/platform/fork.h"
#include "formats/graphdef/format/messages.h"
#include "formats/graphdef/format/other_formats.h"
#include "formats/graphdef/format/text.h"

namespace ug::graphdef {
namespace {

// In an arena, because protobuf loses parts of a message on the heap when an allocation fails.
pb::GraphDef& NewMessage(protobuf::Arena& arena) {
  return *pb::GraphDef::default_instance().New(&arena);
}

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
  return ReadGraph(message);
}

StatusOr<std::string> Encode(const GraphDef& graph, Encoding encoding) {
  const std::lock_guard hold(kForkGate);
  protobuf::Arena arena;
  pb::GraphDef& message = NewMessage(arena);
  WriteGraph(graph, message);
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
  UG_RETURN_IF_ERROR(text ? ParseText(body, message, {.places = &places})
                          : ParseBinary(body, message));
  // The text parser drops comments and the fields that we lack, so text is edited where it stands.
  std::string edited(bytes.substr(0, bytes.size() - body.size()));
  TextCursor cursor(body);
  for (const auto& [n, value] : values) {
    auto& attrs = *message.mutable_node(n)->mutable_attr();
    int a = 0;
    while (attrs[a].key() != "value") ++a;
    pb::Tensor& tensor = *attrs[a].mutable_value()->mutable_tensor();
    WriteTensor(*value, tensor);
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

Status RefuseDType(int64_t dtype) {
  return absl::UnimplementedError(Message("unigrad has no dtype ", TensorFlowName(dtype)));
}

std::string TensorFlowName(int64_t dtype) {
  const int number = static_cast<int>(dtype);
  return pb::DataType_IsValid(number) ? pb::DataType_Name(number) : Message("dtype ", dtype);
}

}  // namespace ug::graphdef
