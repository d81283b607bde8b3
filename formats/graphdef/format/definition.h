// A GraphDef as plain data, so that one file alone needs protobuf.

#ifndef UNIGRAD_FORMATS_GRAPHDEF_FORMAT_DEFINITION_H_
#define UNIGRAD_FORMATS_GRAPHDEF_FORMAT_DEFINITION_H_

#include <algorithm>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "core/tensor/tensor.h"

namespace ug::graphdef {

// One value, or a list of them. A dtype is TensorFlow's number, and may be one that we lack.
struct AttrValue {
  // kParameter stands for an attribute of the function that the node is in.
  enum class Kind {
    kNone,
    kBool,
    kInt,
    kType,
    kFloat,
    kString,
    kFunction,
    kParameter,
    kShape,
    kTensor
  };

  Kind kind = Kind::kNone;  // Also for an empty list.
  bool list = false;
  std::vector<int64_t> ints;  // For kBool, kInt and kType, and the stored dtype of a kTensor.
  float real = 0;
  std::vector<std::string>
      strings;  // For kString, kFunction and kParameter, and a kTensor of text.
  std::vector<Shape> shapes;
  TensorRef tensor;  // A literal. Null if none of our dtypes can hold its elements.
};
using Attribute = std::pair<std::string, AttrValue>;

struct NodeDef {
  // Null unless the attribute is there and of this kind. One that is found is not empty.
  const AttrValue* Find(std::string_view key, AttrValue::Kind kind) const {
    const auto found = std::ranges::find(attrs, key, &Attribute::first);
    return found != attrs.end() && found->second.kind == kind ? &found->second : nullptr;
  }

  std::string name;
  std::string op;
  // "node", "node:1" or "^node"; in a function "argument" or "node:output_name:0".
  std::vector<std::string> inputs;
  std::string device;
  std::vector<Attribute> attrs;
};

struct Argument {
  std::string name;
  DType dtype = DType::kInvalid;
  std::string source;  // For a result: written like a node's input.
};

struct FunctionDef {
  std::string name;
  std::vector<Argument> parameters;
  std::vector<Argument> results;
  std::vector<NodeDef> nodes;
  bool stateful = false;
};

struct GraphDef {
  std::vector<NodeDef> nodes;
  std::vector<FunctionDef> functions;
  // The names of functions, each with that of the function that computes its gradient.
  std::vector<std::pair<std::string, std::string>> gradients;
  int producer = 0;  // The version of the format that it was written in.
};

}  // namespace ug::graphdef

#endif  // UNIGRAD_FORMATS_GRAPHDEF_FORMAT_DEFINITION_H_
