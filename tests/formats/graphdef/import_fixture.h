// GraphDefs as text, and a fixture that imports and runs them.

#ifndef UNIGRAD_TESTS_FORMATS_GRAPHDEF_IMPORT_FIXTURE_H_
#define UNIGRAD_TESTS_FORMATS_GRAPHDEF_IMPORT_FIXTURE_H_

#include <string>

#include "tests/harness/graphs.h"
#include "tests/support/graph_fixture.h"

namespace ug::test {

// Pieces of a GraphDef's text.
inline std::string Attr(const std::string& key, const std::string& value) {
  return "attr { key: '" + key + "' value { " + value + " } } ";
}

inline std::string Node(const std::string& name, const std::string& op, const Names& inputs = {},
                        const std::string& attrs = "") {
  std::string text = "node { name: '" + name + "' op: '" + op + "' ";
  for (const std::string& input : inputs) text += "input: '" + input + "' ";
  return text + attrs + "}\n";
}

inline std::string Input(const std::string& name, const std::string& dtype = "DT_FLOAT") {
  return Node(name, "Placeholder", {}, Attr("dtype", "type: " + dtype));
}

inline std::string Const(const std::string& name, const std::string& tensor,
                         const Names& controls = {}) {
  return Node(name, "Const", controls, Attr("value", "tensor { " + tensor + " }"));
}

inline std::string Scalar(const std::string& name, int value, const Names& controls = {}) {
  return Const(name, "dtype: DT_FLOAT float_val: " + std::to_string(value), controls);
}

inline std::string Sized(int64_t size) {
  return " tensor_shape { dim { size: " + std::to_string(size) + " } } ";
}

// A function from the float "a" to `result`.
inline std::string Library(const std::string& name, std::string nodes, const std::string& result) {
  for (size_t at = 0; (at = nodes.find("node {", at)) != std::string::npos;)
    nodes.replace(at, 4, "node_def");
  return "library { function { signature { name: '" + name +
         "' input_arg { name: 'a' type: DT_FLOAT } "
         "output_arg { name: 'r' type: DT_FLOAT } } " +
         nodes + "ret { key: 'r' value: '" + result + "' } } }\n";
}

// The library is one message, however many functions it has.
inline std::string Libraries(const Names& functions) {
  std::string text;
  for (const std::string& function : functions) text += function.substr(9, function.size() - 11);
  return "library {" + text + "}\n";
}

class Import : public ApiTest {
 protected:
  UG_Context* Load(const std::string& bytes) {
    return Own(UG_ImportGraph(bytes.data(), bytes.size(), status));
  }

  UG_Tensor* Fetch(UG_Context* graph, const std::string& name, const Names& feeds = {},
                   const Tensors& values = {}) {
    return harness::RunGraph(ctx, graph, feeds, values, {name}, status)[0];
  }

  // The value of "y" and its slope, at "x".
  void ExpectAt(UG_Context* graph, double x, double y, double slope) {
    UG_Context* tape = Own(UG_NewTape(ctx, UG_TAPE_ZERO_GRADIENTS, status));
    UG_Tensor* source = F32({}, {x});
    UG_Watch(tape, source, status);
    const Tensors target = harness::RunGraph(tape, graph, {"x"}, {source}, {"y"}, status);
    UG_Tensor* gradient = nullptr;
    UG_Gradient(tape, target.data(), nullptr, 1, &source, 1, &gradient, status);
    EXPECT_TRUE(Holds(target[0], {}, {y}));
    EXPECT_TRUE(Holds(gradient, {}, {slope}));
  }
};

}  // namespace ug::test

#endif  // UNIGRAD_TESTS_FORMATS_GRAPHDEF_IMPORT_FIXTURE_H_
