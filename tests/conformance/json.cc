#include "tests/conformance/json.h"

#include <filesystem>
#include <fstream>
#include <stdexcept>

#include "unigrad/tensor.h"

namespace ug::conformance {
namespace {

double ParseNumber(const Json& json) {
  if (json.is_string()) return std::stod(json.get<std::string>());  // "nan", "inf" or "-inf".
  return json.is_boolean() ? json.get<bool>() : json.get<double>();
}

void Flatten(const Json& json, std::vector<double>& values) {
  if (!json.is_array()) return values.push_back(ParseNumber(json));
  for (const Json& item : json) Flatten(item, values);
}

}  // namespace

std::vector<Json> ReadJsonLines(const std::string& path) {
  if (!std::filesystem::exists(path)) return {};
  std::ifstream file(path);
  if (!file) throw std::runtime_error("cannot read " + path);
  std::vector<Json> lines;
  for (std::string line; std::getline(file, line);) {
    if (!line.empty()) lines.push_back(Json::parse(line));
  }
  return lines;
}

UG_DataType ParseDType(const std::string& name) {
  for (const UG_DataType dtype : harness::kDenseDTypes) {
    if (name == UG_DataTypeName(dtype)) return dtype;
  }
  throw std::runtime_error("unknown dtype " + name);
}

harness::Array ParseArray(const Json& json) {
  if (json.is_null()) return {};
  const UG_DataType dtype = ParseDType(json.at("dtype"));
  if (json.contains("value")) return ParseNested(json["value"], dtype);
  const auto shape = json.at("shape").get<harness::Sizes>();
  if (json.contains("fill")) return harness::Filled(dtype, shape, ParseNumber(json["fill"]));
  harness::Array array{dtype, shape};
  Flatten(json.at("data"), array.values);
  return array;
}

harness::Arrays ParseArrays(const Json& object, const char* key) {
  harness::Arrays arrays;
  if (!object.contains(key)) return arrays;
  for (const Json& item : object[key]) arrays.push_back(ParseArray(item));
  return arrays;
}

harness::Array ParseNested(const Json& json, UG_DataType dtype) {
  harness::Array array{dtype};
  for (const Json* level = &json; level->is_array(); level = &level->front()) {
    array.shape.push_back(static_cast<int64_t>(level->size()));
    if (level->empty()) break;
  }
  Flatten(json, array.values);
  return array;
}

harness::Attributes ParseAttributes(const Json& call) {
  harness::Attributes attributes;
  if (!call.contains("attrs")) return attributes;
  for (const auto& item : call["attrs"].items()) {
    const Json& value = item.value();
    if (value.is_object()) {
      attributes.emplace_back(item.key(), ParseDType(value.at("dtype"))).kind = UG_ATTR_TYPE;
    } else if (value.is_array()) {
      attributes.emplace_back(item.key(), value.get<harness::Sizes>());
    } else if (value.is_string()) {
      attributes.emplace_back(item.key(), value.get<std::string>());
    } else {
      attributes.emplace_back(item.key(), ParseNumber(value));
    }
  }
  return attributes;
}

}  // namespace ug::conformance
