// A GraphDef as plain data, so that only its codec needs protobuf.

#ifndef UNIGRAD_FORMATS_GRAPHDEF_FORMAT_DEFINITION_H_
#define UNIGRAD_FORMATS_GRAPHDEF_FORMAT_DEFINITION_H_

#include <string>
#include <utility>
#include <vector>

#include "formats/import/node_def.h"

namespace ug::graphdef {

using importer::Attribute;
using importer::AttrValue;
// An input is "node", "node:1" or "^node"; in a function "argument" or "node:output_name:0".
using importer::NodeDef;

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
