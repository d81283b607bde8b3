// Small tensors on the register machine give what they give op by op, whatever their sizes leave
// of a register.

#include <algorithm>
#include <cmath>
#include <optional>
#include <random>

#include "tests/core/graph/loop_language.h"
#include "tests/support/stride.h"

namespace ug::test {
namespace {

using In = const Tensors&;

class SmallTensors : public ApiTest, public testing::WithParamInterface<UG_DataType> {
 protected:
  ~SmallTensors() override { UG_SetTracingImplementation("graphdef", nullptr); }

  UG_Tensor* Random(const Sizes& shape) {
    Array array = harness::Filled(GetParam(), shape, 0);
    for (double& value : array.values) value = static_cast<double>(random_() % 2001) / 1000 - 1;
    return Make(array);
  }

  // Returns the plan.
  std::string ExpectAgreement(In inputs, const Lang::Block& block) {
    UG_SetTracingImplementation("eager", status);
    const Tensors expected = block({ctx, status}, inputs);
    UG_SetTracingImplementation("graphdef", status);
    UG_Function* function = Function(static_cast<int>(expected.size()), Lang::AsModel(block));
    const Tensors compiled = Call(function, inputs);
    for (size_t i = 0; i < expected.size(); ++i) {
      EXPECT_TRUE(Near(compiled[i], expected[i], GetParam() == UG_FLOAT32 ? 2e-4 : 1e-11)) << i;
    }
    UG_Buffer* buffer = UG_DescribePlan(ctx, function, inputs.data(), inputs.size(), status);
    std::string plan = buffer != nullptr ? UG_BufferData(buffer) : "";
    UG_DeleteBuffer(buffer);
    return plan;
  }

  // Three trips of the block, and their gradient. Where code can be generated, no loop is left.
  void ExpectAgreementInALoop(In inputs, const Lang::Block& trip) {
    const Lang::Block loop = [&](Lang l, In in) { return l.For(l.Int(3), in, trip); };
    for (const Lang::Block& block : {loop, Derivative(loop)}) {
      const std::string plan = ExpectAgreement(inputs, block);
      if (GeneratesCode()) {
        EXPECT_EQ(plan.find("While"), std::string::npos) << plan;
      }
    }
  }

  // The interpreter is too slow for so many elements, so it leaves them to a plan.
  bool GeneratesCode() {
    const Lang::Block block = [](Lang l, In in) {
      return Repeat(l, 2, in, [](Lang b, In v) { return Tensors{b.Mul(v[0], v[0])}; });
    };
    if (!generates_) {
      generates_ = ExpectAgreement({Random({200})}, block).find("While") == std::string::npos;
    }
    return *generates_;
  }

 private:
  std::mt19937 random_{1};
  std::optional<bool> generates_;
};
INSTANTIATE_TEST_SUITE_P(, SmallTensors, testing::Values(UG_FLOAT32, UG_FLOAT64));

UG_Tensor* Rolled(Lang l, UG_Tensor* x, int shift) {
  return l.Op("Roll", {x, l.Int(shift), l.Int(0)});
}

TEST_P(SmallTensors, OfEveryLengthAreRolledSelectedAndKept) {
  for (int64_t n = 1; n <= 35; n += kStride) {
    SCOPED_TRACE(n);
    ExpectAgreementInALoop({Random({n}), Random({n})}, [](Lang l, In v) {
      UG_Tensor* mixed = l.Mul(Rolled(l, v[0], 1), l.Op("Tanh", {Rolled(l, v[1], -3)}));
      UG_Tensor* chosen = l.Op("SelectV2", {l.Less(v[0], v[1]), mixed, l.Op("Sin", {v[1]})});
      return Tensors{l.Op("Maximum", {chosen, v[1]}), l.Mul(v[0], l.Op("Max", {v[1], l.Int(0)}))};
    });
  }
}

TEST_P(SmallTensors, AreMultipliedAsMatricesInEveryLayout) {
  const std::vector<Sizes> sizes = {{1, 1, 9}, {2, 2, 2},  {3, 5, 4},
                                    {8, 8, 8}, {9, 1, 17}, {1, 6, 12}};
  for (size_t i = 0; i < 4 * sizes.size(); i += kStride) {
    const int64_t m = sizes[i / 4][0], n = sizes[i / 4][1], k = sizes[i / 4][2];
    const bool flip_a = (i & 1) != 0, flip_b = (i & 2) != 0;
    SCOPED_TRACE(i);
    const Tensors inputs = {Random(flip_a ? Sizes{k, m} : Sizes{m, k}),
                            Random(flip_b ? Sizes{n, k} : Sizes{k, n}), Random({m, n})};
    ExpectAgreementInALoop(inputs, [&](Lang l, In v) {
      UG_Tensor* product = UG_MatMul(l.c, v[0], v[1], flip_a, flip_b, l.s);
      return Tensors{l.Op("Neg", {v[0]}), l.Op("Sin", {v[1]}), l.Mul(v[2], product)};
    });
  }
  ExpectAgreementInALoop({Random({2, 1, 3, 3}), Random({2, 3, 3, 3})}, [](Lang l, In v) {
    return Tensors{l.Op("Neg", {v[0]}), l.Op("BatchMatMulV2", {v[0], v[1]}, {{"adj_x", true}})};
  });
}

TEST_P(SmallTensors, AreReducedAndAccumulatedAlongEachAxis) {
  for (const Sizes& shape : {Sizes{5, 3, 7}, Sizes{2, 16, 1}}) {
    for (int axis = 0; axis < 3; axis += kStride) {
      ExpectAgreementInALoop({Random(shape)}, [&](Lang l, In v) {
        UG_Tensor* mean = l.Op("Mean", {v[0], l.Int(axis)}, {{"keep_dims", true}});
        UG_Tensor* sums =
            l.Op("Cumsum", {v[0], l.Int(axis)}, {{"exclusive", axis == 1}, {"reverse", axis == 2}});
        return Tensors{l.Op("Sin", {l.Mul(mean, sums)})};
      });
    }
  }
}

TEST_P(SmallTensors, HaveTheirFirstExtremeOrNanFound) {
  UG_Tensor* x = Make({GetParam(), {3, 5}, {1, 7, 7, 0, 0, 2, NAN, 9, NAN, -1, 2, 7, 9, 0, -1}});
  for (const char* op : {"ArgMax", "ArgMin"}) {
    const std::string plan = ExpectAgreement({x}, [&](Lang l, In in) {
      return Tensors{l.Op(op, {in[0], l.Int(0)}),
                     l.Op(op, {in[0], l.Int(-1)}, {{"output_type", UG_INT32}})};
    });
    if (GeneratesCode()) {
      EXPECT_EQ(plan.find(op), std::string::npos) << plan;
    }
  }
}

// Its length leaves a part of a register, and of a thread's share.
TEST_P(SmallTensors, InALongBatchTakeALaneEach) {
  for (const int64_t batch : {101, 3001 / kStride}) {
    const Lang::Block block = [](Lang l, In in) {
      UG_Tensor* turned = l.Op("BatchMatMulV2", {in[0], l.Op("ExpandDims", {in[1], l.Int(-1)})});
      UG_Tensor* shifted = l.Op("Roll", {turned, l.Int(1), l.Int(1)});
      UG_Tensor* rows = l.Op("Sum", {l.Mul(l.Op("Sin", {shifted}), in[0]), l.Int(1)});
      UG_Tensor* joined = l.Op("ConcatV2", {l.Mul(rows, in[2]), in[1], l.Int(1)});
      // These three go across the examples.
      return Tensors{l.Op("Cumsum", {joined, l.Int(0)}), Rolled(l, rows, 1),
                     l.Op("Max", {joined, l.Int(0)})};
    };
    const Tensors inputs = {Random({batch, 3, 3}), Random({batch, 3}), Random({3})};
    const std::string plan = ExpectAgreement(inputs, block);
    if (GeneratesCode()) {
      EXPECT_NE(plan.find("ScalarBatch"), std::string::npos) << plan;
    }
    if (GetParam() == UG_FLOAT64) ExpectAgreement(inputs, Derivative(block));
  }
}

TEST_P(SmallTensors, AreFactorisedAndSolved) {
  for (int64_t n = 1; n <= 7; n += kStride) {
    SCOPED_TRACE(n);
    Array identity = harness::Filled(GetParam(), {n, n}, 0);
    for (int64_t i = 0; i < n; ++i) identity.values[i * (n + 1)] = 2;
    UG_Tensor* shift = Make(identity);
    ExpectAgreementInALoop({Random({n, n}), Random({n, 1 + n % 3})}, [&](Lang l, In v) {
      UG_Tensor* definite = l.Add(UG_MatMul(l.c, v[0], v[0], 0, 1, l.s), shift);
      UG_Tensor* factor = l.Op("Cholesky", {definite});
      UG_Tensor* half = l.Op("MatrixTriangularSolve", {factor, v[1]}, {{"adjoint", n % 2 == 0}});
      UG_Tensor* turned = Rolled(l, definite, 1);
      return Tensors{l.Op("Sin", {factor}), l.Op("MatrixSolve", {turned, half})};
    });
  }
}

TEST_P(SmallTensors, GiveNanForJustTheMatricesThatHaveNoFactorOrSolution) {
  UG_Tensor* matrices = Make({GetParam(), {3, 2, 2}, {4, NAN, 2, 5, 1, 2, 2, 1, 0, 3, 0, 1}});
  ExpectAgreement({matrices, Random({2, 2})}, [](Lang l, In in) {
    UG_Tensor* same = l.Op("Neg", {l.Op("Sub", {l.Op("ZerosLike", {in[0]}), in[0]})});
    Tensors results = Execute(l.c, "Lu", {}, {same}, l.s);
    results.push_back(l.Op("Cholesky", {same}));
    results.push_back(l.Op("MatrixTriangularSolve", {same, in[1]}));
    return results;
  });
}

TEST_P(SmallTensors, AreReadAndUpdatedAtIndicesThatChangeInBranchesAndInnerLoops) {
  for (const int64_t rows : {4, 600}) {
    const Lang::Block loop = [](Lang outer, In in) {
      return outer.For(outer.Int(3), in, [](Lang l, In v) {
        const auto update = [&](Lang b, In w) {
          UG_Tensor* index = UG_Reshape(b.c, w[1], Sizes{1}.data(), 1, b.s);
          UG_Tensor* row = b.Op("GatherV2", {w[0], b.Add(w[1], b.Int(1)), b.Int(0)});
          return Tensors{b.Op("TensorScatterUpdate", {w[0], index, b.Op("Sin", {row})})};
        };
        const Tensors inner = l.For(v[1], {v[0]}, update);
        return l.If(l.Less(l.Int(0), v[1]), 1, {inner[0], v[1]}, update,
                    [](Lang, In w) { return Tensors{w[0]}; });
      });
    };
    const Tensors inputs = {Random({rows, 5})};
    const std::string plan = ExpectAgreement(inputs, loop);
    if (GeneratesCode()) {
      EXPECT_EQ(plan.find("While"), std::string::npos) << plan;
    }
    ExpectAgreement(inputs, Derivative(loop));
  }
}

TEST_P(SmallTensors, StayOnTheMachineAroundAnOpThatItLacks) {
  const std::string plan = ExpectAgreement({Random({3})}, [](Lang outer, In in) {
    return Repeat(outer, 3, in, [](Lang l, In v) {
      UG_Tensor* x = v[0];
      for (int i = 0; i < 12; ++i) {
        x = i == 6 ? l.Op("Softmax", {x}) : l.Add(l.Mul(x, v[0]), l.Op("Neg", {x}));
      }
      return Tensors{x};
    });
  });
  if (GeneratesCode()) {
    EXPECT_NE(plan.find("Scalar(", plan.find("Softmax")), std::string::npos) << plan;
  }
}

}  // namespace
}  // namespace ug::test
