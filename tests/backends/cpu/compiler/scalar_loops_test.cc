// Loops on the register machine, which is generated code where the CPU has AVX2.

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <random>

#include "tests/core/graph/loop_language.h"

namespace ug::test {
namespace {

using In = const Tensors&;

class ScalarLoops : public ApiTest, public testing::WithParamInterface<UG_DataType> {
 protected:
  // The results of the compiled block, whose loop must be on the register machine.
  Tensors Compiled(int num_outputs, In inputs, const Lang::Block& block) {
    UG_Function* function = Function(num_outputs, Lang::AsModel(block));
    UG_Buffer* plan = UG_DescribePlan(ctx, function, inputs.data(), inputs.size(), status);
    EXPECT_NE(std::string(UG_BufferData(plan)).find("_ScalarLoop"), std::string::npos);
    UG_DeleteBuffer(plan);
    return Call(function, inputs);
  }

  // op(x), one element in each trip.
  Values InALoop(const char* op, UG_Tensor* x) {
    const int64_t size = UG_TensorSize(x);
    const Tensors out = Compiled(1, {x}, [&](Lang l, In in) {
      return l.For(l.Int(size), {l.Op("ZerosLike", in)}, [&](Lang body, In v) {
        UG_Tensor* y = body.Op(op, {body.Op("GatherV2", {in[0], v[1], body.Int(0)})});
        UG_Tensor* index = UG_Reshape(body.c, v[1], Sizes{1}.data(), 1, body.s);
        return Tensors{body.Op("TensorScatterAdd", {v[0], index, y})};
      });
    });
    return Read(out[0]).values;
  }
};
INSTANTIATE_TEST_SUITE_P(, ScalarLoops, testing::Values(UG_FLOAT32, UG_FLOAT64));

TEST_P(ScalarLoops, SineAndCosineAreWithinThreeUlp) {
  Array angles = {GetParam(), {40'003}, {M_PI_2, INFINITY, NAN}};
  for (int i = -20'000; i < 20'000; ++i) angles.values.push_back((i + 0.5) * 2e-4);
  UG_Tensor* x = Make(angles);
  angles = Read(x);
  const int fraction_bits = GetParam() == UG_FLOAT32 ? 23 : 52;
  for (const bool cosine : {false, true}) {
    const Values y = InALoop(cosine ? "Cos" : "Sin", x);
    ASSERT_TRUE(Ok());
    for (size_t i = 0; i < y.size(); ++i) {
      const long double exact = cosine ? cosl(angles.values[i]) : sinl(angles.values[i]);
      ASSERT_EQ(std::isnan(y[i]), std::isnan(exact));
      if (std::isnan(exact)) continue;
      ASSERT_LE(std::abs(y[i] - exact), std::ldexp(3.0, std::ilogb(exact) - fraction_bits))
          << angles.values[i];
    }
  }
}

TEST_P(ScalarLoops, UnaryMicroOpsAgreeWithTheKernels) {
  Values values = {0, -1e-40, INFINITY, -INFINITY, NAN};
  while (values.size() < 100) values.push_back(values.size() * 0.25 - 12);
  UG_Tensor* x = Make({GetParam(), {100}, values});
  for (const char* op : {"Neg", "Abs", "Sign", "Square", "Relu", "Sqrt", "Reciprocal"}) {
    EXPECT_TRUE(Holds(Lang{ctx, status}.Op(op, {x}), {100}, InALoop(op, x), 0)) << op;
  }
}

TEST_P(ScalarLoops, SineKeepsTheSignOfZero) {
  const Tensors out = Compiled(1, {Make({GetParam(), {}, {-0.0}})}, [](Lang l, In in) {
    return l.For(l.Int(3), in, [](Lang body, In v) { return Tensors{body.Op("Sin", {v[0]})}; });
  });
  EXPECT_TRUE(std::signbit(UG_ReadScalar(out[0], status)));
}

// Up to three times as many live values as there are registers, across calls and rare paths.
TEST_P(ScalarLoops, KeepEveryValueWhateverTheNumberOfVariables) {
  constexpr const char* kUnary[] = {"Sin", "Cos", "Tanh", "Neg", "Abs", "Sigmoid", "Relu"};
  constexpr const char* kBinary[] = {"AddV2", "Sub", "MulNoNan", "Maximum"};
  for (const int count : {1, 4, 9, 14, 30}) {
    Tensors inputs;
    for (int i = 0; i < count; ++i) inputs.push_back(Make({GetParam(), {}, {0.37 * i - 0.9}}));
    const Lang::Block block = Derivative([&](Lang l, In in) {
      return l.For(l.Int(4), in, [&](Lang body, In v) {
        std::mt19937 random(count);
        Tensors values(v.begin(), v.end() - 1);
        for (int i = 0; i < 2 * count; ++i) {
          const Tensors operands = {values[random() % values.size()], values[i]};
          UG_Tensor* mixed = body.Op(kBinary[random() % std::size(kBinary)], operands);
          values.push_back(body.Op(kUnary[random() % std::size(kUnary)], {mixed}));
        }
        return Tensors(values.rbegin(), values.rbegin() + count);
      });
    });
    const Tensors compiled = Compiled(count, inputs, block);
    UG_SetTracingImplementation("eager", status);
    const Tensors expected = block({ctx, status}, inputs);
    UG_SetTracingImplementation("graphdef", status);
    for (int i = 0; i < count; ++i) EXPECT_TRUE(Near(compiled[i], expected[i])) << count;
  }
}

TEST_P(ScalarLoops, ReduceInEveryWay) {
  const Tensors x = {Make({GetParam(), {2, 3}, {2, -3, 5, NAN, 7, 0.5}})};
  for (const std::string op : {"Sum", "Prod", "Max", "Min", "Any", "All"}) {
    const auto reduce = [&](Lang l, UG_Tensor* matrix) {
      if (op[0] == 'A') matrix = l.Less(l.Op("ZerosLike", {matrix}), matrix);
      return UG_Cast(l.c, l.Op(op.c_str(), {matrix, l.Int(0)}), GetParam(), l.s);
    };
    const Tensors out = Compiled(2, x, [&](Lang l, In in) {
      return l.For(l.Int(1), {in[0], l.Op("Sum", {in[0], l.Int(0)})}, [&](Lang body, In v) {
        return Tensors{body.Op("Neg", {v[0]}), reduce(body, v[0])};
      });
    });
    EXPECT_TRUE(Near(out[1], reduce({ctx, status}, x[0]), 0)) << op;
  }
}

TEST_P(ScalarLoops, SumNegativeZerosToPositiveZeroAsEveryModeDoes) {
  const auto is_positive = [&](UG_Tensor* sums) {
    const Values values = Read(sums).values;
    return !values.empty() &&
           std::ranges::none_of(values, [](double v) { return std::signbit(v); });
  };
  for (const Sizes& shape : {Sizes{2, 3}, Sizes{3, 2048}, Sizes{64, 64}, Sizes{32, 2}}) {
    for (const int axis : {0, 1}) {
      const Lang::Block sum = [&](Lang l, In in) {
        return Tensors{l.Op("Sum", {l.Op("Neg", in), l.Int(axis)})};
      };
      const Tensors x = {Make(harness::Filled(GetParam(), shape, 0))};
      EXPECT_TRUE(is_positive(sum({ctx, status}, x)[0]));
      EXPECT_TRUE(is_positive(Run(1, x, Lang::AsModel(sum))[0]));
      if (shape != Sizes{2, 3}) continue;
      EXPECT_TRUE(is_positive(Compiled(2, x, [&](Lang l, In in) {
        return l.For(l.Int(1), {in[0], sum(l, in)[0]}, [&](Lang body, In v) {
          return Tensors{body.Op("Sin", {v[0]}), sum(body, {v[0]})[0]};
        });
      })[1]));
    }
  }
}

TEST_P(ScalarLoops, NameABadIndexAsTheKernelsDo) {
  const Tensors x = {Make(harness::Filled(GetParam(), {20}, 1))};
  Compiled(1, x, [](Lang l, In in) {
    return l.For(l.Int(21), {l.Sum(in[0])}, [&](Lang body, In v) {
      return Tensors{body.Add(v[0], body.Op("GatherV2", {in[0], v[1], body.Int(0)}))};
    });
  });
  EXPECT_TRUE(Failed(UG_INVALID_ARGUMENT, "GatherV2: indices is 20, outside [0, 20)"));
  Compiled(1, x, [](Lang l, In in) {
    return l.For(l.Int(21), in, [&](Lang body, In v) {
      UG_Tensor* index = UG_Reshape(body.c, v[1], Sizes{1}.data(), 1, body.s);
      return Tensors{body.Op("TensorScatterAdd", {v[0], index, body.Sum(in[0])})};
    });
  });
  EXPECT_TRUE(Failed(UG_INVALID_ARGUMENT, "TensorScatterAdd: indices[0] is 20, outside [0, 20)"));
}

UG_Tensor* EmptyList(Lang l, UG_Tensor* element_shape, UG_DataType dtype) {
  return UG_EmptyTensorList(l.c, element_shape, l.Int(-1), dtype, l.s);
}

// Would take minutes if an inner loop went through the whole list.
TEST_P(ScalarLoops, TouchOnlyTheEndOfAListFromAnOuterLoop) {
  constexpr int kTrips = 40'000;
  const UG_DataType dtype = GetParam();
  const auto pop_and_add = [&](Lang l, In v) {
    Tensors popped =
        Execute(l.c, "TensorListPopBack", {{"element_dtype", dtype}}, {v[0], l.Int(-1)}, l.s);
    popped.resize(2);
    return Tensors{popped[0], l.Add(v[1], popped[1])};
  };
  const auto push_counter = [&](Lang l, In v) {
    return Tensors{l.Op("TensorListPushBack", {v[0], UG_Cast(l.c, v[1], dtype, l.s)})};
  };
  // The array keeps the outer loop off the machine.
  const Tensors inputs = {Make({dtype, {}, {0}}), Make(harness::Filled(dtype, {1100}, 1))};
  const Tensors out = Compiled(3, inputs, [&](Lang l, In in) {
    const Tensors start = {EmptyList(l, l.Int(-1), dtype), in[0], in[1]};
    Tensors last = l.For(l.Int(kTrips), start, [&](Lang outer, In v) {
      UG_Tensor* longer = outer.For(outer.Int(5), {v[0]}, push_counter)[0];
      const Tensors shorter = outer.For(outer.Int(2), {longer, v[1]}, pop_and_add);
      return Tensors{shorter[0], shorter[1], outer.Op("Neg", {v[2]})};
    });
    last[0] = l.Op("TensorListLength", {last[0]});
    return last;
  });
  EXPECT_TRUE(Holds(out[0], {}, {3 * kTrips}));
  EXPECT_TRUE(Holds(out[1], {}, {(4 + 3) * kTrips}));
}

TEST_P(ScalarLoops, LeaveAListThatLaterCallsCanPopPushAndRead) {
  const UG_DataType dtype = GetParam();
  const auto push = [&](int count, UG_Tensor* list) {
    return Compiled(1, {list}, [&](Lang l, In in) {
      return l.For(l.Int(count), in, [&](Lang b, In v) {
        return Tensors{b.Op("TensorListPushBack", {v[0], UG_Cast(b.c, v[1], dtype, b.s)})};
      });
    })[0];
  };
  const auto pop = [&](int count, UG_Tensor* list) {
    return Compiled(2, {list, Make({dtype, {}, {0}})}, [&](Lang l, In in) {
      return Repeat(l, count, in, [&](Lang b, In v) {
        Tensors popped =
            Execute(b.c, "TensorListPopBack", {{"element_dtype", dtype}}, {v[0], b.Int(-1)}, b.s);
        popped.resize(2);
        return Tensors{popped[0], b.Add(v[1], popped[1])};
      });
    });
  };
  const Lang l{ctx, status};
  const auto stack = [&](UG_Tensor* list) {
    return l.Op("TensorListStack", {list, l.Int(-1)}, {{"element_dtype", dtype}});
  };
  for (const int n : {3, 3000}) {
    Values counted(n);
    std::iota(counted.begin(), counted.end(), 0);
    UG_Tensor* whole = push(n, EmptyList(l, I32({0}, {}), dtype));
    const Tensors rest = pop(n - 1, whole);
    EXPECT_TRUE(Holds(rest[1], {}, {n * (n - 1) / 2.0}));
    EXPECT_TRUE(Holds(stack(push(2, rest[0])), {3}, {0, 0, 1}));
    EXPECT_TRUE(Holds(stack(whole), {n}, counted));
    EXPECT_TRUE(Holds(pop(2, whole)[1], {}, {2.0 * n - 3}));
    pop(2, rest[0]);
    EXPECT_TRUE(Failed(UG_INVALID_ARGUMENT, "the list is empty"));
  }
}

// Would take minutes if each trip made tensors of the whole list in order to count them.
TEST_P(ScalarLoops, ShareAListWithAnOuterLoopThatReadsIt) {
  constexpr int kTrips = 40'000;
  const UG_DataType dtype = GetParam();
  const Tensors out = Compiled(1, {Make({dtype, {}, {1}})}, [&](Lang l, In in) {
    UG_Tensor* list = Repeat(l, kTrips, {EmptyList(l, l.Int(-1), dtype)}, [&](Lang b, In v) {
      return Tensors{b.Op("TensorListPushBack", {v[0], in[0]})};
    })[0];
    const Tensors last = Repeat(l, kTrips, {list, l.Int(0)}, [&](Lang outer, In v) {
      UG_Tensor* shorter = Repeat(outer, 1, {v[0]}, [&](Lang b, In w) {
        return Tensors{b.Op("TensorListPopBack", {w[0], b.Int(-1)}, {{"element_dtype", dtype}})};
      })[0];
      return Tensors{shorter, outer.Add(v[1], outer.Op("TensorListLength", {shorter}))};
    });
    return Tensors{last[1]};
  });
  EXPECT_TRUE(Holds(out[0], {}, {kTrips * (kTrips - 1) / 2.0}));
}

TEST_P(ScalarLoops, RefuseToPushOntoTheLongestList) {
  const Lang::Block block = [](Lang l, In in) {
    UG_Tensor* list =
        l.Op("TensorListReserve", {l.Int(-1), in[0]}, {{"element_dtype", GetParam()}});
    const Tensors last = Repeat(l, 3, {list}, [&](Lang b, In v) {
      return Tensors{b.Op("TensorListPushBack", {v[0], in[1]})};
    });
    return Tensors{l.Op("TensorListLength", last)};
  };
  UG_Tensor* item = Make({GetParam(), {2}, {1, 2}});
  EXPECT_TRUE(Holds(Compiled(1, {I32({}, {INT32_MAX - 3}), item}, block)[0], {}, {INT32_MAX}));
  // The second item is too large for the register machine.
  for (UG_Tensor* each : {item, Make(harness::Filled(GetParam(), {1100}, 1))}) {
    Run(1, {I32({}, {INT32_MAX - 2}), each}, Lang::AsModel(block));
    EXPECT_TRUE(Failed(UG_INVALID_ARGUMENT, "2147483648 elements is past the limit"));
  }
}

TEST_P(ScalarLoops, CheckWhatAListHoldsOnlyWhenTheyPush) {
  const Lang::Block block = [](Lang l, In in) {
    const Tensors last = l.For(in[0], {EmptyList(l, in[1], GetParam()), in[2]}, [](Lang b, In v) {
      return Tensors{b.Op("TensorListPushBack", {v[0], v[1]}), b.Add(v[1], v[1])};
    });
    return Tensors{l.Op("TensorListLength", {last[0]})};
  };
  UG_Tensor* item = Make({GetParam(), {2}, {1, 2}});
  EXPECT_TRUE(Holds(Compiled(1, {I32({}, {0}), I32({1}, {3}), item}, block)[0], {}, {0}));
  Compiled(1, {I32({}, {1}), I32({1}, {3}), item}, block);
  EXPECT_TRUE(Failed(UG_INVALID_ARGUMENT, "TensorListPushBack: the item is"));
}

}  // namespace
}  // namespace ug::test
