// A node of a model file as plain data, whatever the format.

#ifndef UNIGRAD_FORMATS_IMPORT_NODE_DEF_H_
#define UNIGRAD_FORMATS_IMPORT_NODE_DEF_H_

#include <algorithm>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "core/tensor/tensor.h"

namespace ug::importer {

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
  std::vector<float> reals;  // For a list of kFloat.
  TensorRef tensor;          // A literal. Null if none of our dtypes can hold its elements.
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
  std::vector<std::string> inputs;  // As the format writes them.
  std::string device;
  std::vector<Attribute> attrs;
};

}  // namespace ug::importer

#endif  // UNIGRAD_FORMATS_IMPORT_NODE_DEF_H_
