// Feeding a constant that a gradient has been built on.

#include "tests/support/graph_fixture.h"

namespace ug::test {
namespace {

class AssumedFeeds : public GraphTest {
 protected:
  UG_Tensor* Constant(const Sizes& shape, const Values& values, UG_DataType dtype = UG_INT32) {
    return NewTensor(graph, Array{dtype, shape, values}, status);
  }
  UG_Tensor* Apply(const char* op, const Tensors& inputs, UG_Context* context = nullptr) {
    return Execute(context != nullptr ? context : graph, op, {}, inputs, status).at(0);
  }
  UG_Tensor* Feeding(UG_Tensor* constant, UG_Tensor* value, UG_Tensor* fetch) {
    return Fetch({{"x", F64({2, 2}, {1, 2, 3, 4})}, {NameOf(constant), value}}, {fetch})[0];
  }
  testing::AssertionResult Refused(UG_Tensor* constant, UG_Tensor* value, UG_Tensor* fetch) {
    const std::string name = NameOf(constant);
    Feeding(constant, value, fetch);
    return Failed(UG_INVALID_ARGUMENT, "'" + name + "' cannot be fed");
  }

  UG_Tensor* const x = Placeholder("x", {2, 2});
};

TEST_F(AssumedFeeds, AxesAreRefusedOnlyWhereAGradientIsFetched) {
  UG_Tensor* axis = Constant({}, {0});
  UG_Tensor* y = Apply("Square", {Apply("Sum", {x, axis})});
  UG_Tensor* slope = Gradients({y}, {x})[0];
  UG_Tensor* curvature = Gradients({slope}, {x})[0];
  EXPECT_TRUE(Holds(Feeding(axis, I32({}, {1}), y), {2}, {9, 49}));
  EXPECT_TRUE(Refused(axis, I32({}, {1}), slope));
  EXPECT_TRUE(Refused(axis, I32({}, {1}), curvature));
  EXPECT_TRUE(Refused(axis, I32({}, {1}), Apply("Neg", {slope})));
  const Tensors feeds = {x, axis};
  EXPECT_EQ(UG_ExtractFunction(graph, feeds.data(), 2, &slope, 1, status), nullptr);
  EXPECT_TRUE(Failed(UG_INVALID_ARGUMENT, "read it as a constant"));
}

TEST_F(AssumedFeeds, SoIsWhatARuleReadsWithoutAnyShapeChanging) {
  UG_Tensor* row = Constant({}, {0});
  UG_Tensor* begin = Apply("Pack", {row, Constant({}, {0})});
  UG_Tensor* slope = Gradients({Apply("Slice", {x, begin, Constant({2}, {1, 2})})}, {x})[0];
  EXPECT_TRUE(Refused(begin, I32({2}, {1, 0}), slope));
  EXPECT_TRUE(Refused(row, I32({}, {1}), slope));
}

TEST_F(AssumedFeeds, SoIsAShapeOffThePathOfTheGradient) {
  UG_Tensor* shape = Constant({2}, {2, 2});
  UG_Tensor* ones = Apply("Fill", {shape, Constant({}, {1}, UG_FLOAT64)});
  EXPECT_TRUE(Refused(shape, I32({2}, {1, 2}), Gradients({Apply("Mul", {x, ones})}, {x})[0]));
}

TEST_F(AssumedFeeds, SoAreTheAxesThatABranchHasCaptured) {
  UG_Tensor* axis = Constant({}, {0});
  UG_Tensor* weight = Constant({}, {2}, UG_FLOAT64);
  const Model sum = [&](UG_Context* c, const Tensors& in, UG_Status*) {
    return Tensors{Apply("Mul", {Apply("Sum", {in[0], axis}, c), weight}, c)};
  };
  UG_Tensor* y = If(graph, Constant({}, {1}, UG_BOOL), sum, sum, {x}, 1, status)[0];
  UG_Tensor* slope = Gradients({y}, {x})[0];
  EXPECT_TRUE(Refused(axis, I32({}, {1}), slope));
  EXPECT_TRUE(Holds(Feeding(weight, F64({}, {5}), slope), {2, 2}, {5, 5, 5, 5}));
}

TEST_F(AssumedFeeds, ATapeOverTheGraphCountsToo) {
  UG_Context* tape = Own(UG_NewTape(graph, 0, status));
  UG_Watch(tape, x, status);
  UG_Tensor* axis = Constant({}, {0});
  UG_Tensor* mean = Apply("Mean", {x, axis}, tape);
  UG_Tensor* slope = nullptr;
  UG_Gradient(tape, &mean, nullptr, 1, &x, 1, &slope, status);
  EXPECT_TRUE(Refused(axis, I32({}, {1}), slope));
  // The tape has recorded the sum and a division by the count that it knew.
  EXPECT_TRUE(Refused(axis, I32({}, {1}), mean));
}

TEST_F(AssumedFeeds, WeightsAndIndicesCanBeFed) {
  UG_Tensor* weight = Constant({}, {2}, UG_FLOAT64);
  UG_Tensor* rows = Constant({2}, {0, 1});
  UG_Tensor* y = Apply("Mul", {Apply("GatherV2", {x, rows, Constant({}, {0})}), weight});
  UG_Tensor* slope = Gradients({y}, {x})[0];
  EXPECT_TRUE(Holds(Feeding(weight, F64({}, {5}), slope), {2, 2}, {5, 5, 5, 5}));
  EXPECT_TRUE(Holds(Feeding(rows, I32({2}, {1, 1}), slope), {2, 2}, {0, 0, 4, 4}));
}

}  // namespace
}  // namespace ug::test
