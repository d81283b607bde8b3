#include "tests/support/program.h"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <sstream>

#include "unigrad/unigrad.h"

namespace ug::test {
namespace {

using harness::Array;
using harness::Sizes;
using harness::Tensors;
using Texts = std::vector<std::string>;

constexpr int kMaxCalls = 24;
constexpr double kMaxElements = 2000;

struct TypeName {
  UG_DataType dtype;
  const char* in_graph;
  const char* field;
  double lowest;
  double highest;
};
constexpr TypeName kTypes[] = {
    {UG_FLOAT32, "DT_FLOAT", "float_val", -HUGE_VAL, HUGE_VAL},
    {UG_FLOAT64, "DT_DOUBLE", "double_val", -HUGE_VAL, HUGE_VAL},
    {UG_INT32, "DT_INT32", "int_val", INT32_MIN, INT32_MAX},
    {UG_INT64, "DT_INT64", "int64_val", -0x1p63, 0x1p63 - 1024},
    {UG_UINT8, "DT_UINT8", "int_val", 0, 255},
    {UG_BOOL, "DT_BOOL", "bool_val", 0, 1},
};

const TypeName* FindType(const std::string& name) {
  for (const TypeName& type : kTypes) {
    if (name == UG_DataTypeName(type.dtype)) return &type;
  }
  return nullptr;
}

Texts Split(const std::string& text, char separator) {
  Texts parts;
  std::istringstream stream(text);
  for (std::string part; std::getline(stream, part, separator);) {
    if (!part.empty()) parts.push_back(part);
  }
  return parts;
}

// The items of the first list in these brackets.
Texts Items(const std::string& text, char open, char close) {
  const size_t start = text.find(open);
  if (start == std::string::npos) return {};
  return Split(text.substr(start + 1, text.find(close, start) - start - 1), ',');
}

Sizes Integers(const std::string& text) {
  Sizes values;
  for (const std::string& item : Items(text, '[', ']')) values.push_back(std::atoll(item.c_str()));
  return values;
}

std::optional<Array> ParseArray(const std::string& word, int position) {
  const TypeName* type = FindType(word.substr(0, word.find('[')));
  if (type == nullptr) return std::nullopt;
  const Sizes shape = Integers(word);
  double count = 1;
  for (const int64_t size : shape) count *= size < 0 ? NAN : static_cast<double>(size);
  if (!(count <= kMaxElements)) return std::nullopt;

  Array array{type->dtype, shape, std::vector<double>(static_cast<size_t>(count))};
  const Texts items = Items(word, '(', ')');
  for (size_t i = 0; i < array.values.size(); ++i) {
    // Drawn elements are distinct, and in the domain of nearly every function.
    const double drawn = 0.1 + 0.8 * std::fmod(0.618034 * i + 0.41421 * position, 1);
    double value = array.is_float() ? drawn : 3 * drawn;
    if (!items.empty()) value = std::atof(items[i % items.size()].c_str());
    if (!array.is_float()) value = std::isnan(value) ? 0 : std::trunc(value);
    array.values[i] = std::clamp(value, type->lowest, type->highest);
  }
  return array;
}

bool IsNumber(const std::string& text) {
  return !text.empty() && text.find_first_not_of("0123456789-+.e") == std::string::npos &&
         text.find_first_of("0123456789") != std::string::npos;
}

std::string AttrInGraph(const std::string& name, const std::string& value) {
  return "  attr { key: \"" + name + "\" value { " + value + " } }\n";
}

std::string ValueInGraph(const std::string& value) {
  if (const TypeName* type = FindType(value)) return std::string("type: ") + type->in_graph;
  if (value == "true" || value == "false") return "b: " + value;
  if (value.starts_with('[')) return "list { i: " + value + " }";
  if (IsNumber(value)) return (value.find('.') == std::string::npos ? "i: " : "f: ") + value;
  return "s: \"" + value + "\"";
}

std::string NodeInGraph(const std::string& name, const std::string& op, const std::string& rest) {
  return "node { name: \"" + name + "\" op: \"" + op + "\"\n" + rest + "}\n";
}

std::string InputInGraph(const std::string& name, const Array& input) {
  const TypeName& type = *FindType(UG_DataTypeName(input.dtype));
  const std::string dtype = AttrInGraph("dtype", std::string("type: ") + type.in_graph);
  std::string shape = "shape {";
  for (const int64_t size : input.shape) shape += " dim { size: " + std::to_string(size) + " }";
  shape += " }";
  if (input.is_float())
    return NodeInGraph(name, "Placeholder", dtype + AttrInGraph("shape", shape));
  std::string tensor = std::string("tensor { dtype: ") + type.in_graph + " tensor_" + shape;
  for (const double value : input.values) {
    tensor += std::string(" ") + type.field + ": " + Printed(value);
  }
  return NodeInGraph(name, "Const", dtype + AttrInGraph("value", tensor + " }"));
}

}  // namespace

harness::Attribute ToAttribute(const std::string& name, const std::string& value) {
  if (const TypeName* type = FindType(value)) return {name, type->dtype};
  if (value == "true" || value == "false") return {name, value == "true"};
  if (value.starts_with('[')) return {name, Integers(value)};
  if (IsNumber(value)) return {name, std::clamp(std::atof(value.c_str()), -0x1p63, 0x1p63)};
  return {name, value};
}

std::string Printed(double value) {
  std::ostringstream text;
  text.precision(19);
  text << value;
  return text.str();
}

std::optional<Program> ParseProgram(const std::string& text) {
  Program program;
  for (const std::string& line : Split(text, '\n')) {
    const Texts words = Split(line, ' ');
    if (words.empty() || program.calls.size() == kMaxCalls) return std::nullopt;
    Program::Call& call = program.calls.emplace_back(Program::Call{words[0]});
    for (size_t i = 1; i < words.size(); ++i) {
      const std::string& word = words[i];
      if (const size_t equals = word.find('='); equals != std::string::npos) {
        call.attributes.emplace_back(word.substr(0, equals), word.substr(equals + 1));
      } else if (word.starts_with('$')) {
        call.operands.push_back({std::max(std::atoi(word.c_str() + 1), 0),
                                 std::atoi(word.c_str() + word.find(':') + 1)});
      } else if (const std::optional<Array> array = ParseArray(word, program.inputs.size())) {
        call.operands.push_back({-1, static_cast<int>(program.inputs.size())});
        program.inputs.push_back(*array);
      } else {
        return std::nullopt;
      }
    }
  }
  return program;
}

harness::Model Program::AsModel() const {
  return [calls = calls](UG_Context* ctx, const Tensors& given, UG_Status* status) {
    std::vector<Tensors> results;
    Tensors dense;
    for (const Call& call : calls) {
      harness::Attributes attributes;
      for (const auto& [name, value] : call.attributes) {
        attributes.push_back(ToAttribute(name, value));
      }
      Tensors operands;
      for (const auto [line, index] : call.operands) {
        const Tensors from = line < 0 ? given : line < results.size() ? results[line] : Tensors();
        operands.push_back(index < from.size() ? from[index] : nullptr);
      }
      results.push_back(harness::Execute(ctx, call.op, attributes, operands, status));
      for (UG_Tensor* result : results.back()) {
        if (UG_TensorType(result) == UG_VARIANT || dense.size() == harness::kMaxOutputs) continue;
        dense.push_back(result);
      }
    }
    return dense;
  };
}

std::string Program::AsGraphDef() const {
  std::string text;
  for (size_t i = 0; i < inputs.size(); ++i)
    text += InputInGraph("x" + std::to_string(i), inputs[i]);
  for (size_t i = 0; i < calls.size(); ++i) {
    std::string rest;
    for (const auto [line, index] : calls[i].operands) {
      const std::string node = line < 0 ? "x" : "n" + std::to_string(line) + ":";
      rest += "  input: \"" + node + std::to_string(index) + "\"\n";
    }
    for (const auto& [name, value] : calls[i].attributes) {
      rest += AttrInGraph(name, ValueInGraph(value));
    }
    text += NodeInGraph("n" + std::to_string(i), calls[i].op, rest);
  }
  return text;
}

}  // namespace ug::test
