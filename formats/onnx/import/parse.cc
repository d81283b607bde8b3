#include "formats/onnx/import/parse.h"

#include <google/protobuf/io/coded_stream.h>

#include <optional>

#include "formats/io/input_file.h"

namespace ug::onnx::reader {
namespace {

// One field of a message, by offsets in the file.
struct WireField {
  uint32_t number = 0;
  uint64_t contents = 0;
  uint64_t end = 0;  // As it claims.
};

// Nothing if the tag or the length cannot be read.
std::optional<WireField> FieldAt(std::string_view bytes, uint64_t start) {
  enum WireType { kVarint = 0, kFixed64 = 1, kDelimited = 2, kFixed32 = 5 };
  if (start >= bytes.size()) return std::nullopt;
  google::protobuf::io::CodedInputStream stream(reinterpret_cast<const uint8_t*>(&bytes[start]),
                                                static_cast<int>(bytes.size() - start));
  const uint32_t tag = stream.ReadTag(), type = tag & 7;
  uint64_t length = type == kFixed64 ? 8 : 4;
  if (tag == 0 || ((type == kVarint || type == kDelimited) && !stream.ReadVarint64(&length)))
    return std::nullopt;
  const uint64_t contents = start + stream.CurrentPosition();
  return WireField{tag >> 3, contents,
                   type == kVarint ? contents : contents + std::min<uint64_t>(length, INT64_MAX)};
}

// Where the first field from `start` on begins that `Proto` cannot read.
template <typename Proto>
uint64_t FirstFault(std::string_view bytes, uint64_t start) {
  while (true) {
    const std::optional<WireField> field = FieldAt(bytes, start);
    if (!field || field->end > bytes.size() ||
        !Proto().ParseFromArray(&bytes[start], static_cast<int>(field->end - start))) {
      return start;
    }
    start = field->end;
  }
}

// The text in field `number` of a message that may be damaged, in quotes; or nothing.
std::string NameIn(std::string_view bytes, const WireField& message, uint32_t number) {
  bytes = bytes.substr(0, message.end);
  for (std::optional<WireField> field = FieldAt(bytes, message.contents);
       field && field->end <= bytes.size(); field = FieldAt(bytes, field->end)) {
    if (field->number == number)
      return " " + files::Quoted(bytes.substr(field->contents, field->end - field->contents));
  }
  return "";
}

Status Diagnose(std::string_view bytes) {
  uint64_t start = FirstFault<pb::Model>(bytes, 0);
  const std::optional<WireField> outer = FieldAt(bytes, start);
  const bool cut = outer ? outer->end > bytes.size() : bytes.size() - start < 10;
  std::string place = "the model";
  if (outer && outer->number == pb::Model::kFunctionsFieldNumber) {
    place = "the function" + NameIn(bytes, *outer, pb::Function::kNameFieldNumber);
  } else if (outer && outer->number == pb::Model::kGraphFieldNumber) {
    start = FirstFault<pb::Graph>(bytes.substr(0, outer->end), outer->contents);
    const WireField inner = FieldAt(bytes, start).value_or(WireField());
    place = inner.number == pb::Graph::kNodeFieldNumber
                ? "the node" + NameIn(bytes, inner, pb::Node::kOutputFieldNumber)
            : inner.number == pb::Graph::kInitializerFieldNumber
                ? "the initializer" + NameIn(bytes, inner, pb::Tensor::kNameFieldNumber)
                : "the graph";
  }
  if (!cut) return absl::DataLossError(Message("is corrupt in ", place, ", from byte ", start));
  return absl::DataLossError(
      Message("is cut off at byte ", bytes.size(), ", in ", place,
              outer ? Message("; it should go on to byte ", outer->end) : ""));
}

}  // namespace

Status Parse(std::string_view bytes, pb::Model& model) {
  if (!model.ParseFromArray(bytes.data(), static_cast<int>(bytes.size()))) {
    if (bytes.starts_with('\x08')) return Diagnose(bytes);
    return InvalidArgument("is ONNX as text, and only the binary form is read");
  }
  // These come last, so a file that is cut off between two fields lacks them.
  const char* const lacking = !model.has_graph() ? "graph"
                              : model.ir_version() >= 3 && model.opset_import().empty()
                                  ? "opset_import"
                                  : nullptr;
  if (lacking == nullptr) return OkStatus();
  return absl::DataLossError(
      Message("has no ", lacking, ", so it may be cut off at byte ", bytes.size()));
}

}  // namespace ug::onnx::reader
