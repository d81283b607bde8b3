#include "tests/harness/graphs.h"
#include "tests/support/graph_fixture.h"

namespace ug::test {
namespace {

using harness::Contents;

class Export : public GraphTest {
 protected:
  UG_Context* Load(const std::string& bytes) {
    return Own(UG_NewScope(Own(UG_ImportGraph(bytes.data(), bytes.size(), status)), status));
  }
  std::string TextOf(UG_Function* function, const Tensors& inputs, UG_Buffer** notes = nullptr) {
    return Contents(
        UG_ExportFunction(function, inputs.data(), inputs.size(), UG_EXPORT_TEXT, notes, status));
  }
};

Tensors Negate(UG_Context* c, const Tensors& in, UG_Status* s) { return {UG_Neg(c, in[0], s)}; }

TEST_F(Export, NumbersInputsAndOutputsAndEmbedsCaptures) {
  UG_Tensor* weights = F64({2}, {2, 3});
  UG_Function* function = Function(3, [&](UG_Context* c, const Tensors& in, UG_Status* s) {
    return Tensors{UG_Mul(c, in[0], weights, s), nullptr, in[0]};
  });
  UG_Context* imported = Load(TextOf(function, {Placeholder("x", {-1, 2})}));
  EXPECT_EQ(UG_TensorDim(UG_FindTensor(imported, "input_0", status), 0), -1);
  const Tensors results = harness::RunGraph(ctx, imported, {"input_0"}, {F64({1, 2}, {5, 7})},
                                            {"output_0", "output_2"}, status);
  EXPECT_TRUE(Holds(results[0], {1, 2}, {10, 21}));
  EXPECT_TRUE(Holds(results[1], {1, 2}, {5, 7}));
  UG_FindTensor(imported, "output_1", status);
  EXPECT_TRUE(Failed(UG_NOT_FOUND, "output_1"));
}

TEST_F(Export, KeepsTheNamesOfParametersAheadOfOtherNodes) {
  UG_Tensor* x = Placeholder("images");
  UG_Tensor* y =
      UG_Mul(graph, UG_NameTensor(graph, Placeholder(nullptr), "output_0", status), x, status);
  UG_Context* imported = Load(TextOf(Own(UG_FinalizeFunction(graph, &y, 1, status)), {}));
  EXPECT_TRUE(Holds(harness::RunGraph(ctx, imported, {"images", "input_1"},
                                      {F64({}, {2}), F64({}, {3})}, {"output_0"}, status)[0],
                    {}, {6}));
}

TEST_F(Export, AGraphKeepsItsNamesAndDevices) {
  const Tensors y = OnDevice(Own(UG_WithNameScope(graph, "layer", status)), 1, Negate,
                             {Placeholder("x")}, status);
  const std::string text = Contents(UG_ExportGraph(graph, UG_EXPORT_TEXT, nullptr, status));
  EXPECT_NE(text.find("device: \"/device:CPU:1\""), std::string::npos) << text;
  EXPECT_TRUE(
      Holds(harness::RunGraph(ctx, Load(text), {"x"}, {F64({}, {2})}, {NameOf(y[0])}, status)[0],
            {}, {-2}));
}

TEST_F(Export, RebuildsACapturedList) {
  UG_Tensor* list =
      Execute(ctx, "TensorListFromTensor", {}, {F64({2}, {4, 5}), I32({}, {-1})}, status).at(0);
  UG_Function* function = Function(1, [&](UG_Context* c, const Tensors& in, UG_Status* s) {
    return Execute(c, "TensorListGetItem", {{"element_dtype", UG_FLOAT64}},
                   {list, in[0], UG_Neg(c, in[0], s)}, s);
  });
  const Tensors one = {I32({}, {1})};
  EXPECT_TRUE(
      Holds(harness::RunExport(ctx, TextOf(function, one), one, {true}, status)[0], {}, {5}));
}

TEST_F(Export, NamesACustomOp) {
  const Visit nothing = [](UG_Context*, UG_Status*) {};
  Probe(graph, Placeholder("x"), nothing, status);
  EXPECT_EQ(UG_ExportGraph(graph, 0, nullptr, status), nullptr);
  EXPECT_TRUE(Failed(UG_UNIMPLEMENTED, "Probe"));
}

TEST_F(Export, ReportsACustomGradientThatItCannotKeep) {
  UG_Function* function =
      Own(UG_WithCustomGradient(Function(1, Negate), Function(1, Negate, "rule"), status));
  const Tensors x = {F64({}, {2})};
  UG_Buffer* notes = nullptr;
  EXPECT_TRUE(
      Holds(harness::RunExport(ctx, TextOf(function, x, &notes), x, {true}, status)[0], {}, {-2}));
  EXPECT_NE(Contents(notes).find("custom gradient 'rule' is not exported"), std::string::npos);
}

TEST_F(Export, RefusesBadArguments) {
  UG_ExportFunction(nullptr, nullptr, 0, 0, nullptr, status);
  EXPECT_TRUE(Failed(UG_INVALID_ARGUMENT, "function is NULL"));
  UG_ExportGraph(graph, 6, nullptr, status);
  EXPECT_TRUE(Failed(UG_INVALID_ARGUMENT, "flags 6"));
  UG_ExportGraph(ctx, 0, nullptr, status);
  EXPECT_TRUE(Failed(UG_INVALID_ARGUMENT, "UG_NewTracingContext"));
  UG_ImportGraph(nullptr, 3, status);
  EXPECT_TRUE(Failed(UG_INVALID_ARGUMENT, "data is NULL"));
}

}  // namespace
}  // namespace ug::test
