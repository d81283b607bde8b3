#include <thread>

#include "tests/support/plugins.h"

namespace ug::test {
namespace {

class Functions : public ModeTest {
 protected:
  // Negates its input and counts the times that its model runs.
  UG_Function* Counted() {
    return Function(1, [this](UG_Context* c, const Tensors& in, UG_Status* s) {
      ++runs;
      return Tensors{UG_Neg(c, in[0], s)};
    });
  }

  int runs = 0;
  UG_Tensor* const x = F32({2}, {1, 2});
};
UG_TEST_IN_EVERY_MODE(Functions);

TEST_P(Functions, AreTracedOnceForEachDtypeAndShape) {
  UG_Function* negate = Counted();
  EXPECT_TRUE(Holds(Call(negate, {x})[0], {2}, {-1, -2}));
  EXPECT_TRUE(Holds(Call(negate, {F32({2}, {3, 4})})[0], {2}, {-3, -4}));
  EXPECT_TRUE(Holds(Call(negate, {F32({1}, {5})})[0], {1}, {-5}));
  EXPECT_TRUE(Holds(Call(negate, {I32({2}, {6, 7})})[0], {2}, {-6, -7}));
  Call(negate, {x});
  EXPECT_EQ(runs, traced() ? 3 : 5);
}

TEST_P(Functions, KeepABoundedNumberOfTraces) {
  UG_Function* negate = Counted();
  for (int size = 0; size <= 64; ++size)
    Call(negate, {Make(harness::Filled(UG_FLOAT32, {size}, 1))});
  Call(negate, {F32({0}, {})});
  EXPECT_EQ(runs, 66);
}

TEST_P(Functions, ReadTheDefaultImplementationOnce) {
  UG_Function* negate = Counted();
  UG_SetTracingImplementation(traced() ? "eager" : "graphdef-tracing", status);
  EXPECT_STREQ(UG_GetTracingImplementation(), traced() ? "eager" : "graphdef");
  Call(negate, {x});
  Call(negate, {x});
  EXPECT_EQ(runs, traced() ? 1 : 2);
  UG_SetTracingImplementation("jaxpr", status);
  EXPECT_TRUE(Failed(UG_INVALID_ARGUMENT, "eager, graphdef"));
}

TEST_P(Functions, MayNameAnImplementationOfTheirOwn) {
  const UG_Model count = [](UG_Context*, UG_Tensor* const*, int32_t, UG_Tensor**, int32_t,
                            void* user, UG_Status*) { ++*static_cast<int*>(user); };
  const auto make = [&](const char* implementation) {
    return UG_NewFunctionWithImplementation("count", implementation, count, 0, &runs, nullptr,
                                            status);
  };
  UG_Function* other = make(traced() ? "eager" : "graphdef");
  for (int i = 0; i < 2; ++i) UG_Call(ctx, other, nullptr, 0, nullptr, 0, status);
  UG_DeleteFunction(other);
  EXPECT_EQ(runs, traced() ? 2 : 1);
  EXPECT_EQ(make("jaxpr"), nullptr);
  EXPECT_TRUE(Failed(UG_INVALID_ARGUMENT, "eager, graphdef"));
}

TEST_P(Functions, ValuesKnownOnlyAtRunTimeAreNoPartOfTheSignature) {
  UG_Function* reshape = Function(1, harness::OpModel("Reshape", {}));
  EXPECT_TRUE(Holds(Call(reshape, {x, I32({2}, {1, 2})})[0], {1, 2}, {1, 2}));
  EXPECT_TRUE(Holds(Call(reshape, {x, I32({2}, {2, 1})})[0], {2, 1}, {1, 2}));
  Call(reshape, {x, I32({2}, {2, 2})});
  EXPECT_TRUE(Failed(UG_INVALID_ARGUMENT, "Reshape"));
}

TEST_P(Functions, ACaptureOfATracedTensorLastsAsLongAsItsTrace) {
  UG_Tensor* factor = nullptr;
  UG_Function* scale = Function(1, [&](UG_Context* c, const Tensors& in, UG_Status* s) {
    return Tensors{UG_Mul(c, in[0], factor, s)};
  });
  const Model outer = [&](UG_Context* c, const Tensors& in, UG_Status* s) {
    factor = in[1];
    return harness::Call(c, scale, harness::Call(c, scale, {in[0]}, s), s);
  };
  EXPECT_TRUE(Holds(Run(1, {x, F32({}, {2})}, outer)[0], {2}, {4, 8}));
  EXPECT_TRUE(Holds(Run(1, {x, F32({}, {3})}, outer)[0], {2}, {9, 18}));
}

TEST_P(Functions, RecursionWithoutEndIsAnError) {
  UG_Function* self = nullptr;
  self = Function(1, [&](UG_Context* c, const Tensors& in, UG_Status* s) {
    return harness::Call(c, self, in, s);
  });
  Call(self, {x});
  EXPECT_TRUE(Failed(UG_RESOURCE_EXHAUSTED, "recursive"));
}

TEST_P(Functions, AreSharedBetweenThreads) {
  UG_Function* square = Function(1, harness::OpModel("Square", {}));
  std::vector<std::thread> threads;
  threads.reserve(4);
  for (int t = 0; t < 4; ++t) {
    threads.emplace_back([&, t] {
      for (int i = 0; i < 100; ++i) {
        const Owned<UG_Context> scope(UG_NewScope(eager, nullptr));
        UG_Tensor* input =
            harness::NewTensor(scope.get(), harness::Filled(UG_FLOAT32, {i % 3 + 1}, t), nullptr);
        EXPECT_EQ(
            harness::ReadArray(harness::Call(scope.get(), square, {input}, nullptr)[0], nullptr)
                .values,
            Values(i % 3 + 1, t * t));
      }
    });
  }
  for (std::thread& thread : threads) thread.join();
}

class TracingByHand : public ModeTest {
 protected:
  UG_Tensor* Parameter(const Sizes& shape, const char* name = nullptr) {
    return UG_AddParameter(graph, name, UG_FLOAT32, shape.data(), shape.size(), status);
  }

  UG_Context* const graph =
      Own(UG_NewScope(Own(UG_NewTracingContext("f", nullptr, status)), status));
};
UG_TEST_IN_EVERY_MODE(TracingByHand);

TEST_P(TracingByHand, TakesPartlyUnknownShapes) {
  UG_Tensor* x = Parameter({-1, 2});
  UG_Tensor* w = F32({2, 1}, {10, 1});
  UG_Context* tape = Own(UG_NewTape(graph, 0, status));
  UG_Watch(tape, w, status);
  Tensors outputs = {UG_MatMul(tape, x, w, 0, 0, status), nullptr, nullptr};
  UG_Gradient(tape, outputs.data(), nullptr, 1, &w, 1, &outputs[1], status);
  EXPECT_EQ(UG_TensorDim(outputs[0], 0), -1);
  EXPECT_EQ(UG_TensorDim(outputs[0], 1), 1);
  UG_Function* function = Own(UG_FinalizeFunction(graph, outputs.data(), 3, status));

  EXPECT_TRUE(Holds(Call(function, {F32({1, 2}, {1, 2})})[0], {1, 1}, {12}));
  const Tensors out = Call(function, {F32({2, 2}, {1, 2, 3, 4})});
  EXPECT_TRUE(Holds(out[1], {2, 1}, {4, 6}));
  EXPECT_EQ(out[2], nullptr);
  Call(function, {F32({2}, {1, 2})});
  EXPECT_TRUE(
      Failed(UG_INVALID_ARGUMENT, "input 0 is float32[2], but the parameter is float32[?,2]"));
  UG_Neg(graph, x, status);
  EXPECT_TRUE(Failed(UG_FAILED_PRECONDITION, "has ended"));
}

TEST_P(TracingByHand, ReportsShapeErrorsAtOnce) {
  UG_MatMul(graph, Parameter({-1, 784}), Parameter({128, 10}), 0, 0, status);
  EXPECT_TRUE(Failed(UG_INVALID_ARGUMENT, "inner dimensions differ: a is [?,784], b is [128,10]"));
  Parameter({}, "x");
  Parameter({}, "x");
  EXPECT_TRUE(Failed(UG_ALREADY_EXISTS, "'x'"));
}

TEST_P(TracingByHand, ATracedTensorIsRefusedOutsideItsTrace) {
  UG_Tensor* traced_tensor = Parameter({2});
  UG_Context* other = Own(UG_NewTracingContext("g", "graphdef", status));
  UG_Function* negate = Function(1, harness::OpModel("Neg", {}));
  const std::function<void()> uses[] = {
      [&] { UG_Neg(ctx, traced_tensor, status); },
      [&] { UG_Neg(other, traced_tensor, status); },
      [&] { UG_Watch(Own(UG_NewTape(ctx, 0, status)), traced_tensor, status); },
      [&] { Call(negate, {traced_tensor}); },
      [&] {
        Run(1, {}, [&](UG_Context*, const Tensors&, UG_Status*) { return Tensors{traced_tensor}; });
      },
      [&] { UG_FinalizeFunction(other, &traced_tensor, 1, status); },
  };
  for (const auto& use : uses) {
    use();
    EXPECT_TRUE(Failed(UG_INVALID_ARGUMENT, "outside its trace"));
  }
  UG_ReadScalar(traced_tensor, status);
  EXPECT_TRUE(Failed(UG_INVALID_ARGUMENT, "traced tensor"));
}

TEST_P(Functions, CheckIndicesThoughTheResultIsEmpty) {
  UG_Tensor *rows = F32({2, 0}, {}), *row = F32({1, 0}, {}), *bad = I32({1}, {2}),
            *place = I32({1, 1}, {2});
  const std::pair<const char*, Tensors> cases[] = {
      {"GatherV2", {rows, bad, I32({}, {0})}},
      {"GatherNd", {rows, place}},
      {"ScatterNd", {place, row, I32({2}, {2, 0})}},
      {"TensorScatterAdd", {rows, place, row}},
      {"TensorScatterUpdate", {rows, place, row}},
      {"UnsortedSegmentSum", {row, bad, I32({}, {2})}}};
  for (const auto& test : cases) {
    Run(1, test.second, harness::OpModel(test.first, {}));
    EXPECT_TRUE(Failed(UG_INVALID_ARGUMENT, "is 2, outside [0, 2)")) << test.first;
  }
}

class UnknownSizes : public ApiTest, public testing::WithParamInterface<bool> {
 protected:
  // Traces `model` knowing only the ranks of `inputs`, and calls it, compiled or not.
  UG_Tensor* RunVaguely(const Tensors& inputs, const Model& model) {
    UG_Context* graph = Own(UG_NewScope(Own(UG_NewTracingContext("f", nullptr, status)), status));
    const int64_t unknown[] = {-1, -1, -1};
    Tensors parameters;
    for (UG_Tensor* input : inputs) {
      parameters.push_back(UG_AddParameter(graph, nullptr, UG_TensorType(input), unknown,
                                           UG_TensorRank(input), status));
    }
    UG_Function* f =
        Own(UG_FinalizeFunction(graph, model(graph, parameters, status).data(), 1, status));
    UG_ContextOptions* options = UG_NewContextOptions(status);
    UG_SetOptimization(options, GetParam() ? 1 : 0, status);
    UG_Context* runner = Own(UG_NewScope(Own(UG_NewEagerContext(options, status)), status));
    UG_DeleteContextOptions(options);
    return Call(f, inputs, runner)[0];
  }

  UG_Tensor* Ones(const Sizes& shape, UG_DataType dtype = UG_FLOAT32) {
    return Make(harness::Filled(dtype, shape, 1));
  }
};
INSTANTIATE_TEST_SUITE_P(, UnknownSizes, testing::Bool());

TEST_P(UnknownSizes, ATapeDoesNotMakeAnOpBroadcastThatWouldNot) {
  const auto taped = [&](const char* op, const harness::Attributes& attributes,
                         const Tensors& inputs) {
    return RunVaguely(inputs, [&](UG_Context* c, const Tensors& in, UG_Status* s) {
      const Owned<UG_Context> tape(UG_NewTape(c, 0, s));
      UG_Watch(tape.get(), in.back(), s);
      return Execute(tape.get(), op, attributes, in, s);
    });
  };
  const auto einsum = [&](const char* equation, const Tensors& inputs) {
    return taped("Einsum", {{"equation", equation}}, inputs);
  };
  const auto select = [&](const Sizes& condition, const Sizes& t, const Sizes& e) {
    return taped("Select", {}, {Ones(condition, UG_BOOL), Ones(t), Ones(e)});
  };
  EXPECT_TRUE(Holds(einsum("bi,bi->b", {Ones({2, 3}), Ones({2, 3})}), {2}, {3, 3}));
  EXPECT_TRUE(Holds(einsum("ii->i", {Ones({2, 2})}), {2}, {1, 1}));
  EXPECT_TRUE(Holds(select({2}, {2, 1}, {2, 1}), {2, 1}, {1, 1}));
  const std::function<UG_Tensor*()> mistakes[] = {
      [&] {
        return einsum("bi,bi->b", {Ones({2, 3}), Ones({1, 3})});
      },
      [&] {
        return einsum("ij,ij->", {Ones({2, 3}), Ones({3, 2})});
      },
      [&] {
        return einsum("ii->i", {Ones({2, 1})});
      },
      [&] { return select({2}, {2}, {1}); },
      [&] {
        return select({1}, {2, 2}, {2, 2});
      }};
  for (const auto& mistake : mistakes) {
    mistake();
    EXPECT_TRUE(Failed(UG_INVALID_ARGUMENT, "")) << &mistake - mistakes;
  }
}

TEST_P(UnknownSizes, NoCompositeBroadcastsASizeThatComesFromElements) {
  // The inputs are given, but for one whose first axis is cut to a length that only the run knows.
  const struct {
    const char* op;
    harness::Attributes attributes;
    Tensors inputs;
    int cut;
  } rows[] = {
      {"Einsum", {{"equation", "i,i->i"}}, {Ones({3}), Ones({3})}, 1},
      {"Einsum", {{"equation", "ii->i"}}, {Ones({3, 3})}, 0},
      {"Select", {}, {Ones({3}, UG_BOOL), Ones({3}), Ones({3})}, 2},
      {"Select", {}, {Ones({3}, UG_BOOL), Ones({3, 2}), Ones({3, 2})}, 0},
      {"ClipByValue", {}, {Ones({3}), Ones({}), Ones({3})}, 2},
      {"LayerNorm", {}, {Ones({2, 3}), Ones({3}), Ones({3})}, 1},
      {"LayerNorm", {}, {Ones({2, 3}), Ones({3}), Ones({3})}, 2},
      {"FusedBatchNormV3", {}, {Ones({1, 1, 2, 3}), Ones({3}), Ones({3}), Ones({0}), Ones({0})}, 1},
      {"BiasAdd", {}, {Ones({2, 3}), Ones({3})}, 1},
      {"StridedSliceGrad",
       {},
       {I32({1}, {3}), I32({1}, {0}), I32({1}, {3}), I32({1}, {1}), Ones({3})},
       4},
  };
  for (const auto& row : rows) {
    for (const bool differentiated : {false, true}) {
      const auto model = [&](UG_Context* c, const Tensors& in, UG_Status* s) {
        Tensors operands = row.inputs;
        UG_Tensor* const positions = UG_Range(c, I32({}, {0}), in[0], I32({}, {1}), s);
        operands[row.cut] = UG_GatherV2(c, operands[row.cut], positions, 0, 0, s);
        if (!differentiated) return Execute(c, row.op, row.attributes, operands, s);
        UG_Tensor* source = operands[UG_TensorType(operands[row.cut]) == UG_BOOL ? 1 : row.cut];
        const Owned<UG_Context> tape(UG_NewTape(c, 0, s));
        UG_Watch(tape.get(), source, s);
        Tensors y = Execute(tape.get(), row.op, row.attributes, operands, s), gradient(1);
        y.resize(1);
        UG_Gradient(tape.get(), y.data(), nullptr, 1, &source, 1, gradient.data(), s);
        return gradient;
      };
      SCOPED_TRACE(testing::Message() << row.op << " " << row.cut << " " << differentiated);
      EXPECT_NE(RunVaguely({I32({}, {3})}, model), nullptr) << UG_GetMessage(status);
      RunVaguely({I32({}, {1})}, model);
      EXPECT_TRUE(Failed(UG_INVALID_ARGUMENT, ""));
    }
  }
}

TEST_P(UnknownSizes, AScanOfNoTripsKnowsTheShapeOfItsOutputs) {
  UG_Function* body = Function(1, harness::OpModel("Neg", {}));
  UG_Tensor* stacked =
      RunVaguely({Ones({0, 3})}, [&](UG_Context* c, const Tensors& in, UG_Status* s) {
        Tensors out(1);
        UG_Scan(c, body, nullptr, 0, in.data(), 1, out.data(), 1, nullptr, s);
        return out;
      });
  EXPECT_TRUE(Holds(stacked, {0, 3}, {}));
}

}  // namespace
}  // namespace ug::test
