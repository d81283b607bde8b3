#include "formats/safetensors/safetensors_header.h"

#include <algorithm>
#include <optional>
#include <string_view>

#include "absl/strings/escaping.h"
#include "core/tensor/shape.h"
#include "formats/io/input_file.h"
#include "nlohmann/json.hpp"

namespace ug::files {
namespace {

using Json = nlohmann::json;

constexpr char kMetadataKey[] = "__metadata__";

Status CheckDistinct(const char* what, std::vector<std::string_view> names) {
  std::sort(names.begin(), names.end());
  const auto repeated = std::adjacent_find(names.begin(), names.end());
  if (repeated == names.end()) return OkStatus();
  return InvalidArgument("the ", what, " ", Quoted(*repeated), " occurs twice");
}

Status CheckDistinct(const SafetensorsHeader& header) {
  std::vector<std::string_view> names;
  std::vector<std::string_view> keys;
  names.reserve(header.tensors.size());
  for (const StoredTensor& tensor : header.tensors) names.emplace_back(tensor.name);
  for (const auto& entry : header.metadata) keys.emplace_back(entry.first);
  UG_RETURN_IF_ERROR(CheckDistinct("name", std::move(names)));
  return CheckDistinct("key", std::move(keys));
}

// Fills in a header from the parser's events. It builds no tree and stops at the first thing that
// is out of place, so no nesting and no length of a list can make it use much memory.
class Reader final : public nlohmann::json_sax<Json> {
 public:
  StatusOr<SafetensorsHeader> Read(const std::string& json) {
    if (!Json::sax_parse(json.data(), json.data() + json.size(), this)) return error_;
    UG_RETURN_IF_ERROR(CheckDistinct(header_));
    return std::move(header_);
  }

  bool null() override { return (depth_ == 1 && in_metadata()) || Other(); }
  bool boolean(bool /*value*/) override { return Other(); }
  bool number_integer(int64_t /*value*/) override { return Other(); }
  bool number_float(double /*value*/, const std::string& /*text*/) override { return Other(); }
  bool binary(binary_t& /*value*/) override { return Other(); }

  bool number_unsigned(uint64_t value) override {
    std::optional<Dims>* const list = depth_ == 3 ? List() : nullptr;
    if (list == nullptr || value > INT64_MAX || (*list)->size() == kMaxRank) return Other();
    (*list)->push_back(static_cast<int64_t>(value));
    return true;
  }

  bool string(std::string& value) override {
    if (depth_ == 2 && in_metadata()) {
      header_.metadata.emplace_back(field_, value);
    } else if (depth_ == 2 && field_ == "dtype" && !fields_.type) {
      fields_.type = value;
    } else {
      return Other();
    }
    return HasNoNul(value);
  }

  bool key(std::string& value) override {
    if (depth_ <= 2) (depth_ == 1 ? name_ : field_) = value;
    return HasNoNul(value);
  }

  bool start_object(size_t /*size*/) override {
    if (depth_ == 1) fields_ = {};
    return (depth_ < 2 || Other()) && Descend();
  }

  bool end_object() override {
    if (--depth_ != 1 || in_metadata()) return true;
    if (!fields_.type || !fields_.shape || !fields_.offsets || fields_.offsets->size() != 2) {
      return Other();
    }
    const Dims& offsets = *fields_.offsets;
    header_.tensors.push_back({name_, *fields_.type, *fields_.shape,
                               static_cast<uint64_t>(offsets[0]),
                               static_cast<uint64_t>(offsets[1])});
    return true;
  }

  bool start_array(size_t /*size*/) override {
    std::optional<Dims>* const list = depth_ == 2 ? List() : nullptr;
    if (list == nullptr || list->has_value()) return Other() && Descend();
    *list = Dims();
    return Descend();
  }

  bool end_array() override {
    --depth_;
    return true;
  }

  bool parse_error(size_t position, const std::string& /*token*/,
                   const Json::exception& /*error*/) override {
    return Fail(Message("the JSON is malformed at its byte ", position));
  }

 private:
  static constexpr int kDeepest = 16;

  struct Fields {
    std::optional<std::string> type;
    std::optional<Dims> shape;
    std::optional<Dims> offsets;
  };

  bool in_metadata() const { return name_ == kMetadataKey; }

  // The list of numbers that the current field is, if it is one.
  std::optional<Dims>* List() {
    if (in_metadata()) return nullptr;
    if (field_ == "shape") return &fields_.shape;
    return field_ == "data_offsets" ? &fields_.offsets : nullptr;
  }

  // A value that has no use here. That is an error, except in a field of a tensor that we do not
  // know.
  bool Other() {
    if (depth_ == 0) return Fail("the JSON is not an object");
    if (in_metadata()) return Fail("the metadata must map strings to strings");
    const std::string tensor = "tensor " + Quoted(name_);
    if (depth_ == 1) return Fail(tensor + " needs a dtype, a shape and two data_offsets");
    if (field_ == "dtype") return Fail(tensor + " must have one dtype, a string");
    return List() == nullptr ||
           Fail(Message(tensor, " must have one ", field_, ", a list of up to ", kMaxRank,
                        " whole numbers in [0, 2^63)"));
  }

  bool Descend() {
    return ++depth_ <= kDeepest || Fail("tensor " + Quoted(name_) + " is nested too deeply");
  }

  // C could not name it.
  bool HasNoNul(const std::string& text) {
    return text.find('\0') == std::string::npos || Fail(Quoted(text) + " has a NUL in it");
  }

  bool Fail(const std::string& message) {
    error_ = InvalidArgument(message);
    return false;
  }

  SafetensorsHeader header_;
  Status error_;
  int depth_ = 0;  // 1 among the names, 2 among the fields of one, 3 in a list of numbers.
  std::string name_;
  std::string field_;
  Fields fields_;
};

StatusOr<std::string> JsonString(const std::string& text) {
  try {
    return Json(text).dump();
  } catch (const Json::type_error&) {
    return InvalidArgument("'", absl::CHexEscape(text), "' is not UTF-8");
  }
}

// Adds a member to the text of an object that is still open.
Status AddMember(std::string& object, const std::string& key, const std::string& value) {
  UG_ASSIGN_OR_RETURN(const std::string quoted, JsonString(key));
  absl::StrAppend(&object, object == "{" ? "" : ",", quoted, ":", value);
  return OkStatus();
}

}  // namespace

StatusOr<SafetensorsHeader> ParseSafetensorsHeader(const std::string& json) {
  return Reader().Read(json);
}

// By hand, because a Json object either sorts its keys or takes quadratic time to keep their order.
StatusOr<std::string> FormatSafetensorsHeader(const SafetensorsHeader& header) {
  UG_RETURN_IF_ERROR(CheckDistinct(header));
  std::string metadata = "{";
  for (const auto& entry : header.metadata) {
    UG_ASSIGN_OR_RETURN(const std::string value, JsonString(entry.second));
    UG_RETURN_IF_ERROR(AddMember(metadata, entry.first, value));
  }
  std::string json = "{";
  if (!header.metadata.empty()) UG_RETURN_IF_ERROR(AddMember(json, kMetadataKey, metadata + "}"));
  for (const StoredTensor& tensor : header.tensors) {
    if (tensor.name == kMetadataKey)
      return InvalidArgument("the name ", kMetadataKey, " is reserved");
    UG_RETURN_IF_ERROR(
        AddMember(json, tensor.name,
                  Message(R"({"dtype":")", tensor.type, R"(","shape":)", tensor.dims,
                          R"(,"data_offsets":[)", tensor.begin, ",", tensor.end, "]}")));
  }
  return json + "}";
}

}  // namespace ug::files
