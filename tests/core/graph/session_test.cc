// Graphs by name: inspection, symbolic gradients and sessions.

#include <cmath>
#include <set>
#include <thread>

#include "tests/support/graph_fixture.h"
#include "tests/support/stride.h"

namespace ug::test {
namespace {

using Node = std::unique_ptr<UG_Node, void (*)(UG_Node*)>;

class Graphs : public GraphTest {
 protected:
  Node Find(const char* name) { return {UG_FindNode(graph, name, status), UG_DeleteNode}; }
  UG_Tensor* Constant(double value) { return UG_NewScalar(graph, UG_FLOAT64, value, status); }
  UG_Tensor* Named(const char* name, UG_Tensor* x) { return UG_NameTensor(graph, x, name, status); }

  // x^4 by squaring twice, with a probe on each trip.
  UG_Tensor* FourthPower(UG_Tensor* x) {
    const Model twice = [](UG_Context* c, const Tensors& v, UG_Status* s) {
      return Tensors{UG_Less(c, v[1], UG_NewScalar(c, UG_FLOAT64, 2, s), s)};
    };
    const Model square = [this](UG_Context* c, const Tensors& v, UG_Status* s) {
      return Tensors{UG_Square(c, Probe(c, v[0], count, s), s),
                     UG_AddV2(c, v[1], UG_NewScalar(c, UG_FLOAT64, 1, s), s)};
    };
    return While(graph, twice, square, {x, Constant(0)}, status)[0];
  }

  void ExpectRunnableOrderAndUniqueNames() {
    std::vector<Node> nodes;  // They own the handles in `made`.
    std::set<const UG_Tensor*> made;
    std::set<std::string> names;
    for (int n = 0; n < UG_NumNodes(graph, status); ++n) {
      const Node& node = nodes.emplace_back(UG_GetNode(graph, n, status), UG_DeleteNode);
      const std::string name = UG_NodeName(node.get());
      EXPECT_TRUE(names.insert(name).second) << name;
      for (int i = 0; i < UG_NodeNumInputs(node.get()); ++i) {
        EXPECT_TRUE(made.contains(UG_NodeInput(node.get(), i))) << name;
      }
      for (int i = 0; i < UG_NodeNumOutputs(node.get()); ++i) {
        made.insert(UG_NodeOutput(node.get(), i));
        EXPECT_EQ(NameOf(UG_NodeOutput(node.get(), i)), name + ":" + std::to_string(i));
      }
    }
  }

  int visits = 0;
  const Visit count = [this](UG_Context*, UG_Status*) { ++visits; };
};

TEST_F(Graphs, NodesShowTheirNamesOperandsDevicesAndAttributes) {
  UG_Tensor* x = Placeholder("x", {-1, 2});
  UG_Context* layer = Own(UG_WithNameScope(Own(UG_WithNameScope(graph, "a", status)), "b", status));
  UG_Tensor* y = UG_MatMul(Own(UG_WithDevice(layer, "/cpu:1", status)), x, x, 0, 1, status);
  Constant(7);
  EXPECT_EQ(UG_NumNodes(graph, status), 3);
  EXPECT_EQ(NameOf(y), "a/b/MatMul:0");

  const Node node = Find("a/b/MatMul");
  EXPECT_STREQ(UG_NodeOpType(node.get()), "MatMul");
  EXPECT_STREQ(UG_NodeDevice(node.get()), "/cpu:1");
  EXPECT_STREQ(UG_NodeDevice(Find("x").get()), "");
  EXPECT_EQ(UG_NodeNumInputs(node.get()), 2);
  EXPECT_EQ(UG_NodeInput(node.get(), 1), x);
  EXPECT_EQ(UG_NodeInput(node.get(), 2), nullptr);
  EXPECT_EQ(UG_NodeOutput(node.get(), 0), y);
  EXPECT_EQ(UG_GetAttrBool(UG_NodeOp(node.get()), "transpose_b", status), 1);
  EXPECT_TRUE(Holds(UG_NodeAttrTensor(Find("Const").get(), "value", status), {}, {7}));
  EXPECT_NE(Contents(UG_DescribeGraph(graph, status)).find("a/b/MatMul"), std::string::npos);

  UG_NodeAttrTensor(node.get(), "transpose_b", status);
  EXPECT_TRUE(Failed(UG_INVALID_ARGUMENT, "attribute 'transpose_b' of 'a/b/MatMul' is"));
  UG_GetNode(graph, 3, status);
  EXPECT_TRUE(Failed(UG_INVALID_ARGUMENT, "index 3 is outside [0, 3)"));
  UG_NumNodes(ctx, status);
  EXPECT_TRUE(Failed(UG_INVALID_ARGUMENT, "not one from UG_NewTracingContext"));
  EXPECT_EQ(UG_NodeName(nullptr), nullptr);
  EXPECT_EQ(UG_NodeNumOutputs(nullptr), -1);
}

TEST_F(Graphs, ALoopShowsItsBody) {
  FourthPower(Placeholder("x"));
  EXPECT_NE(Contents(UG_DescribeSubgraph(Find("While").get(), "body", status)).find("Square"),
            std::string::npos);
  UG_DescribeSubgraph(Find("While").get(), "then_branch", status);
  EXPECT_TRUE(Failed(UG_INVALID_ARGUMENT, "has no attribute 'then_branch'"));
}

TEST_F(Graphs, TensorsAreFoundByName) {
  Tensors halves(2);
  UG_Split(graph, Placeholder("weights", {2}), 0, 2, halves.data(), 2, status);
  UG_Context* head = Own(UG_WithNameScope(graph, "head", status));
  UG_Tensor* logits = UG_NameTensor(head, halves[1], "logits", status);
  EXPECT_EQ(UG_FindTensor(graph, "Split", status), halves[0]);
  EXPECT_EQ(UG_FindTensor(graph, "Split:1", status), halves[1]);
  EXPECT_EQ(UG_FindTensor(head, "head/logits:0", status), logits);

  const struct {
    const char* name;
    UG_Code code;
    const char* message;
  } cases[] = {
      {"wieghts", UG_NOT_FOUND, "no node 'wieghts'; the nearest are 'weights'"},
      {"logits:0", UG_NOT_FOUND, "the nearest are 'head/logits'"},
      {"Split:2", UG_NOT_FOUND, "the node has 2 outputs"},
      {"Split:-1", UG_INVALID_ARGUMENT, "is not a tensor's name"},
      {"Split:", UG_INVALID_ARGUMENT, "is not a tensor's name"},
  };
  for (const auto& bad : cases) {
    EXPECT_EQ(UG_FindTensor(graph, bad.name, status), nullptr);
    EXPECT_TRUE(Failed(bad.code, bad.message));
  }
  UG_NameTensor(head, logits, "logits", status);
  EXPECT_TRUE(Failed(UG_ALREADY_EXISTS, "'head/logits'"));
  NameOf(F64({}, {1}));
  EXPECT_TRUE(Failed(UG_INVALID_ARGUMENT, "is not one of 'graph'"));
}

TEST_F(Graphs, AnExtractedFunctionTakesAnyTensorAndKeepsItsCaptures) {
  UG_Tensor* x = Placeholder("x");
  UG_Tensor* outer = F64({}, {10});
  UG_Tensor* two = Constant(2);
  UG_Tensor* y = UG_AddV2(graph, UG_Mul(graph, x, two, status), outer, status);
  const auto extract = [&](const Tensors& feeds) {
    return Own(UG_ExtractFunction(graph, feeds.data(), feeds.size(), &y, 1, status));
  };
  EXPECT_TRUE(Holds(Call(extract({x}), {F64({}, {3})})[0], {}, {16}));
  EXPECT_TRUE(Holds(Call(extract({two, x}), {F64({}, {5}), F64({}, {3})})[0], {}, {25}));
  EXPECT_TRUE(Holds(Call(extract({x, outer}), {F64({}, {3}), F64({}, {1})})[0], {}, {7}));

  UG_Context* tape = Own(UG_NewTape(ctx, 0, status));
  UG_Watch(tape, outer, status);
  UG_Tensor* gradient = nullptr;
  UG_Gradient(tape, Call(extract({x}), {F64({}, {3})}, tape).data(), nullptr, 1, &outer, 1,
              &gradient, status);
  EXPECT_TRUE(Holds(gradient, {}, {1}));

  extract({two});
  EXPECT_TRUE(Failed(UG_INVALID_ARGUMENT, "placeholder 'x' (float64[]) is needed but not fed"));
  EXPECT_NE(UG_Neg(graph, y, status), nullptr);
}

TEST_F(Graphs, GradientsReachPlaceholdersConstantsCapturesAndInnerTensors) {
  UG_Tensor* x = Placeholder("x");
  UG_Tensor* unused = Placeholder("unused");
  UG_Tensor* two = Constant(2);
  UG_Tensor* outer = F64({}, {5});
  UG_Tensor* inner = UG_Mul(graph, x, two, status);
  UG_Tensor* y = UG_Mul(graph, UG_Square(graph, inner, status), outer, status);
  Tensors gradients = Gradients({y}, {x, two, inner, outer, y, unused});
  EXPECT_EQ(gradients.back(), nullptr);
  gradients.pop_back();
  const Tensors out = Fetch({{"x", F64({}, {3})}}, gradients);
  const Values expected = {120, 180, 60, 36, 1};
  for (int i = 0; i < expected.size(); ++i) EXPECT_TRUE(Holds(out[i], {}, {expected[i]})) << i;
}

TEST_F(Graphs, SeedsWeighTheTargets) {
  UG_Tensor* x = Placeholder("x", {2});
  const Tensors ys = {UG_Square(graph, x, status), UG_Neg(graph, x, status)};
  Tensors seeds = {Placeholder("seed", {2}), nullptr};
  UG_Tensor* gradient = nullptr;
  UG_AddGradients(graph, ys.data(), seeds.data(), 2, &x, 1, &gradient, status);
  const Feeds feeds = {{"x", F64({2}, {1, 2})}, {"seed", F64({2}, {10, 100})}};
  EXPECT_TRUE(Holds(Fetch(feeds, {gradient})[0], {2}, {19, 399}));

  seeds[0] = Constant(1);
  UG_AddGradients(graph, ys.data(), seeds.data(), 2, &x, 1, &gradient, status);
  EXPECT_TRUE(Failed(UG_INVALID_ARGUMENT, "seed 0 is float64[], but its target is float64[2]"));
  UG_DeleteFunction(UG_FinalizeFunction(graph, nullptr, 0, status));
  Gradients(ys, {x});
  EXPECT_TRUE(Failed(UG_FAILED_PRECONDITION, "has ended"));
}

TEST_F(Graphs, GradientsPassThroughCompositesThatHaveNoRule) {
  UG_Tensor* x = Placeholder("x", {-1});
  const int64_t axis = 0;
  UG_Tensor* y = UG_Square(graph, UG_Mean(graph, x, &axis, 1, 0, status), status);
  UG_Tensor* first = Gradients({y}, {x})[0];
  const Tensors out = Fetch({{"x", F64({2}, {1, 5})}}, {y, first, Gradients({first}, {x})[0]});
  EXPECT_TRUE(Holds(out[0], {}, {9}));
  EXPECT_TRUE(Holds(out[1], {2}, {3, 3}));
  EXPECT_TRUE(Holds(out[2], {2}, {1, 1}));
  ExpectRunnableOrderAndUniqueNames();
}

TEST_F(Graphs, ALoopRunsOnceForItsValueAndGradientsOfEveryOrder) {
  UG_Tensor* x = Placeholder("x");
  UG_Tensor* loop = FourthPower(x);
  Tensors orders = {UG_Neg(graph, loop, status)};
  const Session earlier = NewSession();
  for (int order = 0; order < 3; ++order) orders.push_back(Gradients({orders.back()}, {x})[0]);
  EXPECT_EQ(UG_FindTensor(graph, "While", status), loop);
  ExpectRunnableOrderAndUniqueNames();

  const Feeds feeds = {{"x", F64({}, {3})}};
  const Values expected = {-81, -108, -108, -72};
  for (const bool optimize : {true, false}) {
    visits = 0;
    const Tensors out = Fetch(feeds, orders, NewDevices(1, optimize));
    for (int i = 0; i < expected.size(); ++i) EXPECT_TRUE(Holds(out[i], {}, {expected[i]})) << i;
    EXPECT_EQ(visits, 2);
  }
  EXPECT_TRUE(Holds(RunSession(ctx, earlier, feeds, {"While"}, status)[0], {}, {81}));
}

TEST_F(Graphs, ABranchRunsOnceForItsValueAndGradient) {
  UG_Tensor* x = Placeholder("x");
  const Model sine = [this](UG_Context* c, const Tensors& in, UG_Status* s) {
    return Tensors{UG_Sin(c, Probe(c, in[0], count, s), s)};
  };
  UG_Tensor* y = If(graph, UG_Less(graph, x, Constant(0), status), sine,
                    harness::OpModel("Square", {}), {x}, 1, status)[0];
  const Tensors fetches = {y, Gradients({y}, {x})[0]};
  EXPECT_TRUE(Holds(Fetch({{"x", F64({}, {-1})}}, fetches)[1], {}, {std::cos(1.0)}));
  EXPECT_TRUE(Holds(Fetch({{"x", F64({}, {4})}}, fetches)[1], {}, {8}));
  EXPECT_EQ(visits, 1);
  ExpectRunnableOrderAndUniqueNames();
}

TEST_F(Graphs, ADeviceAndNameScopeApplyToTheBackwardNodes) {
  UG_Tensor* x = Placeholder("x");
  UG_Tensor* y = UG_Sin(Own(UG_WithDevice(graph, "/cpu:2", status)), x, status);
  const auto expect_new_nodes = [&](UG_Context* over, const std::string& scope,
                                    const char* device) {
    const int before = UG_NumNodes(graph, status);
    Gradients({y}, {x}, over);
    int seen = 0;
    for (int n = before; n < UG_NumNodes(graph, status); ++n) {
      const Node node(UG_GetNode(graph, n, status), UG_DeleteNode);
      if (!std::string(UG_NodeName(node.get())).starts_with(scope)) continue;
      EXPECT_STREQ(UG_NodeDevice(node.get()), device);
      ++seen;
    }
    EXPECT_GE(seen, 2);
  };
  expect_new_nodes(graph, "gradients/Sin_grad/", "/cpu:2");
  UG_Context* scope = Own(UG_WithNameScope(graph, "back", status));
  expect_new_nodes(Own(UG_WithDevice(scope, "/cpu:1", status)), "back/", "/cpu:1");
}

using Sessions = Graphs;

TEST_F(Sessions, ComputeOnlyWhatIsNeeded) {
  UG_Tensor* probed = Named("probed", Probe(graph, Placeholder("x"), count, status));
  Named("sum", UG_AddV2(graph, probed, Placeholder("y"), status));
  Named("minus_y", UG_Neg(graph, UG_FindTensor(graph, "y", status), status));
  const Session session = NewSession();
  UG_Tensor* one = F64({}, {1});
  EXPECT_TRUE(Holds(RunSession(ctx, session, {{"y", one}}, {"minus_y"}, status)[0], {}, {-1}));
  EXPECT_TRUE(Holds(RunSession(ctx, session, {{"probed:0", one}, {"y", one}}, {"sum"}, status)[0],
                    {}, {2}));
  EXPECT_EQ(visits, 0);

  const Tensors out = RunSession(ctx, session, {{"x", one}}, {"^Probe", "x", "x"}, status);
  EXPECT_EQ(visits, 1);
  EXPECT_EQ(out[0], nullptr);
  EXPECT_TRUE(Holds(out[2], {}, {1}));
  EXPECT_NE(out[1], one);
}

TEST_F(Sessions, FeedConstantsThatShapesAndLoopsDependOn) {
  UG_Tensor* shape = Named("shape", UG_NewTensor(graph, UG_INT64, Sizes{2}.data(), 1,
                                                 Sizes{1, 2}.data(), 2 * sizeof(int64_t), status));
  UG_Tensor* reshaped = Execute(graph, "Reshape", {}, {Placeholder("x", {2}), shape}, status)[0];
  const Feeds feeds = {{"x", F64({2}, {3, 4})}, {"shape", I64({2}, {2, 1})}};
  EXPECT_TRUE(Holds(Fetch(feeds, {reshaped})[0], {2, 1}, {3, 4}));

  UG_Tensor* limit = Constant(3);
  const Model below = [&](UG_Context* c, const Tensors& v, UG_Status* s) {
    return Tensors{UG_Less(c, v[0], limit, s)};
  };
  UG_Tensor* power = While(graph, below, harness::OpModel("Square", {}), {Constant(2)}, status)[0];
  EXPECT_TRUE(Holds(Fetch({}, {power})[0], {}, {4}));
  EXPECT_TRUE(Holds(Fetch({{NameOf(limit), F64({}, {100})}}, {power})[0], {}, {256}));
}

TEST_F(Sessions, FeedOneOutputOfANodeThatStillRuns) {
  Tensors parts(2);
  UG_Unpack(graph, Placeholder("x", {2}), 2, 0, parts.data(), 2, status);
  const Feeds feeds = {{"x", F64({2}, {1, 2})}, {"Unpack:1", F64({}, {10})}};
  EXPECT_TRUE(Holds(Fetch(feeds, {UG_Sub(graph, parts[1], parts[0], status)})[0], {}, {9}));
}

TEST_F(Sessions, NameWhatIsWrongWithARun) {
  Named("y", UG_Neg(graph, Placeholder("x", {-1, 2}), status));
  const Session session = NewSession();
  Placeholder("later");
  UG_Tensor* good = F64({1, 2}, {1, 2});
  const struct {
    Feeds feeds;
    const char* fetch;
    UG_Code code;
    const char* message;
  } cases[] = {
      {{}, "y", UG_INVALID_ARGUMENT, "placeholder 'x' (float64[?,2]) is needed but not fed"},
      {{{"x", F32({1, 2}, {1, 2})}},
       "y",
       UG_INVALID_ARGUMENT,
       "'x' is float64[?,2], but is fed float32[1,2]"},
      {{{"x", F64({2}, {1, 2})}}, "y", UG_INVALID_ARGUMENT, "but is fed float64[2]"},
      {{{"x", good}, {"x:0", good}}, "y", UG_INVALID_ARGUMENT, "'x:0' is fed twice"},
      {{{"x", nullptr}}, "y", UG_INVALID_ARGUMENT, "feeds[0] is NULL"},
      {{{"X", good}}, "y", UG_NOT_FOUND, "the nearest are 'x'"},
      {{{"x", good}}, "later", UG_NOT_FOUND, "no node 'later'"},
      {{{"x", good}}, "^nothing", UG_NOT_FOUND, "no node 'nothing'"},
  };
  for (const auto& bad : cases) {
    EXPECT_EQ(RunSession(ctx, session, bad.feeds, {bad.fetch}, status)[0], nullptr);
    EXPECT_TRUE(Failed(bad.code, bad.message));
  }
}

TEST_F(Sessions, OutliveTheirGraphAndRunInTapesAndTraces) {
  UG_Context* other = UG_NewTracingContext("other", nullptr, status);
  UG_Context* scope = UG_NewScope(other, status);
  UG_Mul(scope, UG_AddParameter(scope, "x", UG_FLOAT64, nullptr, -1, status), F64({}, {3}), status);
  const Session session(UG_NewSession(scope, status), UG_DeleteSession);
  UG_DeleteContext(scope);
  UG_DeleteContext(other);

  const Model run = [&](UG_Context* c, const Tensors& in, UG_Status* s) {
    return RunSession(c, session, {{"x", in[0]}}, {"Mul"}, s);
  };
  const Tensors inputs = {F64({2}, {1, 2}), F64({2}, {1, 10})};
  const Model gradient = harness::GradientOf(run, 1);
  EXPECT_TRUE(Holds(gradient(ctx, inputs, status)[0], {2}, {3, 30}));
  EXPECT_TRUE(Holds(Run(1, inputs, gradient)[0], {2}, {3, 30}));
}

TEST_F(Sessions, ServeSeveralThreadsAndMoreFetchesThanTheyKeep) {
  constexpr int kFetches = 80;
  Names names;
  UG_Tensor* sum = Placeholder("x");
  for (int i = 0; i < kFetches; ++i) {
    sum = UG_AddV2(graph, sum, Constant(1), status);
    names.push_back(NameOf(sum));
  }
  const Session session = NewSession();
  std::vector<std::jthread> threads;
  threads.reserve(4);
  for (int t = 0; t < 4; ++t) {
    threads.emplace_back([&, t] {
      const Owned<UG_Context> scope(UG_NewScope(eager, nullptr));
      UG_Tensor* x = UG_NewScalar(scope.get(), UG_FLOAT64, t, nullptr);
      for (int run = t; run < 2 * kFetches; run += std::min(kStride, 3)) {
        const int i = run % kFetches;
        const Tensors out = RunSession(scope.get(), session, {{"x", x}}, {names[i]}, nullptr);
        EXPECT_EQ(UG_ReadScalar(out[0], nullptr), t + i + 1);
      }
    });
  }
}

}  // namespace
}  // namespace ug::test
