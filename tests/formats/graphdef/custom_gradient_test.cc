// Gradients that a file overrides or forbids, and those that an export cannot keep.

#include "tests/formats/graphdef/import_fixture.h"

namespace ug::test {
namespace {

using std::string;

string Override(const string& gradient) {
  return Attr("_gradient_op_type", "s: '" + gradient + "'");
}

// A library in which `gradient` is named as the gradient of "f". It holds "g", which is 7 * x * dy.
string WithGradientFunction(const string& gradient) {
  string g = Library("g",
                     Scalar("seven", 7) + Node("m", "Mul", {"a", "dy"}) +
                         Node("n", "Mul", {"m:z:0", "seven:output:0"}),
                     "n:z:0");
  g.insert(g.find("output_arg"), "input_arg { name: 'dy' type: DT_FLOAT } ");
  string text = Libraries({Library("f", Node("n", "Round", {"a"}), "n:y:0"), g});
  return text.insert(text.rfind('}'),
                     "gradient { function_name: 'f' gradient_func: '" + gradient + "' }");
}

// Two trips of a loop from x, in which the node "body" computes the next value from "vs:1".
string TwoTrips(const string& body) {
  const string frame = Attr("frame_name", "s: 'loop'");
  return Scalar("zero", 0) + Node("i0", "Enter", {"zero"}, frame) +
         Node("v0", "Enter", {"x"}, frame) + Node("i", "Merge", {"i0", "i1"}) +
         Node("v", "Merge", {"v0", "v1"}) + Scalar("two", 2, {"^i"}) + Scalar("one", 1, {"^i"}) +
         Node("less", "Less", {"i", "two"}) + Node("go", "LoopCond", {"less"}) +
         Node("is", "Switch", {"i", "go"}) + Node("vs", "Switch", {"v", "go"}) +
         Node("sum", "AddV2", {"is:1", "one"}) + body + Node("i1", "NextIteration", {"sum"}) +
         Node("v1", "NextIteration", {"body"}) + Node("y", "Exit", {"vs"});
}

class CustomGradient : public Import {
 protected:
  // The graph runs, and a gradient of "y" fails: under a tape, and when it is added to the graph.
  void ExpectRefusal(UG_Context* graph, double x, double y, const string& part) {
    UG_Context* tape = Own(UG_NewTape(ctx, 0, status));
    UG_Tensor* source = F32({}, {x});
    UG_Watch(tape, source, status);
    UG_Tensor* target = harness::RunGraph(tape, graph, {"x"}, {source}, {"y"}, status)[0];
    EXPECT_TRUE(Holds(target, {}, {y}));
    UG_Tensor* gradient = nullptr;
    UG_Gradient(tape, &target, nullptr, 1, &source, 1, &gradient, status);
    EXPECT_TRUE(Failed(UG_UNIMPLEMENTED, part));

    UG_Context* scope = Own(UG_NewScope(graph, status));
    source = UG_FindTensor(scope, "x", status);
    target = UG_FindTensor(scope, "y", status);
    UG_AddGradients(scope, &target, nullptr, 1, &source, 1, &gradient, status);
    EXPECT_TRUE(Failed(UG_UNIMPLEMENTED, part));
    EXPECT_TRUE(Holds(Fetch(graph, "y", {"x"}, {F32({}, {x})}), {}, {y}));
  }
};

TEST_F(CustomGradient, AnOverrideThatTheFileDefinesIsHonoured) {
  const string silu =
      Scalar("beta", 1) + Node("scaled", "Mul", {"beta", "x"}) +
      Node("gate", "Sigmoid", {"scaled"}) + Node("product", "Mul", {"x", "gate"}) +
      Node("y", "IdentityN", {"product", "x", "beta"}, Override("CustomGradient-3"));
  const struct {
    string nodes;
    double y;
    double slope;
  } rows[] = {
      {Node("y", "Round", {"x"}, Override("Identity")), 2, 1},
      {Node("y", "Identity", {"x"}, Override("Neg")), 2, -1},
      {Node("y", "Mul", {"x", "x"}, Override("Add")), 4, 2},
      {Node("y", "Square", {"x"}, Override("StopGradient")), 4, 0},
      {Node("y", "Square", {"x"}, Override("Square")), 4, 4},
      {Node("y", "f", {"x"}, Override("PartitionedCall-12")) +
           Library("f", Node("n", "Square", {"a"}), "n:y:0"),
       4, 4},
      {Node("y", "f", {"x"}) + WithGradientFunction("g"), 2, 14},
      {silu, 1.7615942, 1.0907842},
      {TwoTrips(Node("body", "Round", {"vs:1"}, Override("Identity"))), 2, 1},
      {TwoTrips(Node("body", "Identity", {"vs:1"}, Override("StopGradient"))), 2, 0},
      {TwoTrips(Node("body", "f", {"vs:1"})) + WithGradientFunction("g"), 2, 196},
  };
  for (const auto& row : rows) {
    SCOPED_TRACE(row.nodes);
    ExpectAt(Load(Input("x") + row.nodes), 2, row.y, row.slope);
  }
}

TEST_F(CustomGradient, AnyOtherIsAnErrorOnlyForAGradient) {
  const std::pair<string, const char*> rows[] = {
      {Node("r", "Round", {"x"}) +
           Node("y", "IdentityN", {"r", "x"}, Override("CustomGradient-28")),
       "CustomGradient-28"},
      {Node("y", "Relu", {"x"}, Override("GuidedRelu")), "node 'y' (Relu)"},
      {Node("y", "Round", {"x"}, Override("Tanh")), "'Tanh'"},
      {Node("y", "f", {"x"}) + WithGradientFunction("absent"), "'absent'"},
      {Node("y", "PreventGradient", {"x"}, Attr("message", "s: 'on purpose'")), "on purpose"},
      {TwoTrips(Node("body", "Round", {"vs:1"}, Override("Mine"))), "'Mine'"},
  };
  for (const auto& [nodes, part] : rows) {
    SCOPED_TRACE(nodes);
    UG_Context* graph = Load(Input("x") + nodes);
    const string again = Contents(UG_ExportGraph(graph, 0, nullptr, status));
    ExpectRefusal(graph, 2, 2, part);
    ExpectRefusal(Load(again), 2, 2, "gradient");
  }
}

TEST_F(CustomGradient, OneThatNoGradientPassesThroughIsNoError) {
  ExpectAt(Load(Input("x") + Scalar("c", 3) + Node("held", "PreventGradient", {"c"}) +
                Node("aside", "Relu", {"x"}, Override("Mine")) + Node("y", "Mul", {"x", "held"})),
           2, 6, 3);
}

TEST_F(CustomGradient, CheckNumericsChecksTheGradientToo) {
  UG_Context* graph =
      Load(Input("x") + Node("c", "CheckNumerics", {"x"}) + Node("y", "Sqrt", {"c"}));
  ExpectAt(graph, 4, 2, 0.25);
  const Model root = [&](UG_Context* c, const Tensors& in, UG_Status* s) {
    return harness::RunGraph(c, graph, {"x"}, in, {"y"}, s);
  };
  Run(1, {F32({}, {0}), F32({}, {1})}, harness::GradientOf(root, 1));
  EXPECT_TRUE(Failed(UG_INVALID_ARGUMENT, "has a NaN or an infinity (in its gradient)"));
}

TEST_F(CustomGradient, AnExportedOneRunsAndRefusesGradients) {
  const Model round = [](UG_Context* c, const Tensors& in, UG_Status* s) {
    return Tensors{UG_Round(c, in[0], s)};
  };
  const Model straight = [](UG_Context*, const Tensors& in, UG_Status*) { return Tensors{in[2]}; };
  UG_Function* rounded =
      Own(UG_WithCustomGradient(Function(1, round), Function(1, straight, "straight"), status));
  const Model plain = [&](UG_Context* c, const Tensors& in, UG_Status* s) {
    return harness::Call(c, rounded, in, s);
  };
  const Model is_fraction = [](UG_Context* c, const Tensors& in, UG_Status* s) {
    return Tensors{UG_NotEqual(c, in[0], UG_Round(c, in[0], s), s)};
  };
  const Model loop = [&](UG_Context* c, const Tensors& in, UG_Status* s) {
    return While(c, is_fraction, plain, in, s);
  };
  const Model branch = [&](UG_Context* c, const Tensors& in, UG_Status* s) {
    return If(c, is_fraction(c, in, s)[0], plain, round, in, 1, s);
  };
  for (const Model& model : {plain, loop, branch}) {
    UG_Context* graph =
        Own(UG_NewScope(Own(UG_NewTracingContext("g", "graphdef", status)), status));
    UG_Tensor* x = UG_AddParameter(graph, "x", UG_FLOAT32, nullptr, 0, status);
    UG_Tensor* y = UG_NameTensor(graph, model(graph, {x}, status)[0], "y", status);
    UG_Tensor* slope = nullptr;
    UG_AddGradients(graph, &y, nullptr, 1, &x, 1, &slope, status);
    UG_NameTensor(graph, slope, "slope", status);
    UG_Context* imported = Load(Contents(UG_ExportGraph(graph, 0, nullptr, status)));
    EXPECT_TRUE(Holds(Fetch(imported, "slope", {"x"}, {F32({}, {1.75})}), {}, {1}));
    ExpectRefusal(imported, 1.75, 2, "the custom gradient 'straight' was not exported");
  }
}

}  // namespace
}  // namespace ug::test
