// What is particular to the 16-bit floats and to the narrow and unsigned integers, in every mode.
// tests/core/ops/dtypes_test.cc runs every op on them.

#include <algorithm>
#include <cmath>
#include <cstring>

#include "tests/core/graph/loop_language.h"
#include "tests/support/folder.h"
#include "tests/support/graph_fixture.h"
#include "tests/support/plugins.h"

namespace ug::test {
namespace {

using harness::Filled;
using harness::GradientOf;
using harness::OpModel;

constexpr UG_DataType kHalves[] = {UG_FLOAT16, UG_BFLOAT16};

class DTypes : public ModeTest {
 protected:
  // A vector of one integer, which is the low bytes of `bits`.
  UG_Tensor* Integer(UG_DataType dtype, uint64_t bits) {
    const int64_t size = 1;
    return UG_NewTensor(ctx, dtype, &size, 1, &bits, UG_DataTypeSize(dtype), status);
  }

  uint64_t BitsOf(const UG_Tensor* tensor) {
    uint64_t bits = 0;
    UG_ReadTensor(tensor, &bits, sizeof bits, status);
    return bits;
  }

  // The last of `variables` after `trips` of `step`, which gives its next value.
  static UG_Tensor* Repeat(UG_Context* c, int trips, Tensors variables, const Model& step,
                           UG_Status* s) {
    const auto more = [=](UG_Context* inner, const Tensors& in, UG_Status* t) {
      return Tensors{UG_Less(inner, in[0], UG_NewScalar(inner, UG_INT32, trips, t), t)};
    };
    const auto body = [=](UG_Context* inner, Tensors in, UG_Status* t) {
      in.back() = step(inner, {in.begin() + 1, in.end()}, t)[0];
      in[0] = UG_AddV2(inner, in[0], UG_OnesLike(inner, in[0], t), t);
      return in;
    };
    variables.insert(variables.begin(), UG_NewScalar(c, UG_INT32, 0, s));
    return While(c, more, body, variables, s).back();
  }
};
UG_TEST_IN_EVERY_MODE(DTypes);

TEST_P(DTypes, IntegersWrapDivideCompareAndShiftByTheirOwnWidthAndSign) {
  constexpr uint64_t kTop = uint64_t{1} << 63, kAll = UINT64_MAX;
  const auto minus = [](uint64_t x) { return -x; };
  // clang-format off
  const struct { const char* op; UG_DataType dtype; uint64_t x, y, want; } cases[] = {
      {"AddV2", UG_INT8, 127, 1, minus(128)},      {"Sub", UG_UINT16, 0, 1, 65535},
      {"Mul", UG_UINT16, 65535, 65535, 1},         {"Mul", UG_UINT32, UINT32_MAX, UINT32_MAX, 1},
      {"AddV2", UG_UINT64, kTop, 1, kTop + 1},     {"Pow", UG_INT16, 3, 11, minus(19461)},
      {"Pow", UG_UINT64, kAll, kAll, kAll},        {"Div", UG_INT8, minus(128), minus(1), 128},
      {"Div", UG_INT16, minus(7), 2, minus(3)},    {"FloorDiv", UG_INT8, minus(7), 2, minus(4)},
      {"Div", UG_UINT32, UINT32_MAX, 2, INT32_MAX}, {"Div", UG_UINT64, 5, kAll, 0},
      {"FloorDiv", UG_UINT64, kAll, 2, kTop - 1},  {"FloorMod", UG_UINT64, kAll, 10, 5},
      {"Less", UG_UINT64, kTop, 1, 0},             {"Less", UG_UINT32, UINT32_MAX, 1, 0},
      {"Less", UG_INT8, minus(1), 1, 1},           {"Equal", UG_UINT64, kAll, kAll - 1, 0},
      {"Maximum", UG_UINT64, kAll, 1, kAll},       {"BitwiseXor", UG_UINT64, kAll, kTop, kTop - 1},
      {"RightShift", UG_UINT64, kTop, 63, 1},      {"RightShift", UG_INT64, kTop, 63, kAll},
      {"RightShift", UG_UINT32, UINT32_MAX, 99, 1}, {"RightShift", UG_INT8, minus(128), 9, kAll},
      {"LeftShift", UG_INT8, 1, 9, 128},           {"LeftShift", UG_INT16, 3, minus(1), 3},
      {"LeftShift", UG_UINT8, 255, 4, 240},        {"LeftShift", UG_UINT64, 1, kAll, kTop},
  };
  // clang-format on
  for (const auto& c : cases) {
    const Model op = OpModel(c.op, {});
    // A loop over scalars is compiled in another way.
    const auto both = [&](UG_Context* inner, const Tensors& in, UG_Status* s) {
      const auto step = [&](UG_Context* trip, const Tensors& v, UG_Status* t) {
        return op(trip, {v[0], v[1]}, t);
      };
      UG_Tensor* direct = op(inner, in, s).at(0);
      return Tensors{direct, Repeat(inner, 2, {in[0], in[1], direct}, step, s)};
    };
    for (UG_Tensor* got : Run(2, {Integer(c.dtype, c.x), Integer(c.dtype, c.y)}, both)) {
      EXPECT_EQ(BitsOf(got), BitsOf(Integer(UG_TensorType(got), c.want)))
          << c.op << " of " << UG_DataTypeName(c.dtype) << " " << c.x << " and " << c.y;
    }
  }
  Run(1, {Integer(UG_UINT16, 1), Integer(UG_UINT16, 0)}, OpModel("Div", {}));
  EXPECT_TRUE(Failed(UG_INVALID_ARGUMENT, "division by zero"));
  Run(1, {Integer(UG_INT8, 1), Integer(UG_INT16, 1)}, OpModel("AddV2", {}));
  EXPECT_TRUE(Failed(UG_INVALID_ARGUMENT, "int16"));
}

TEST_P(DTypes, TheExtremeOfNoElementsIsAnEndOfTheRange) {
  // clang-format off
  const struct { UG_DataType dtype; double lowest, highest; } cases[] = {
      {UG_INT8, -128, 127}, {UG_INT16, -32768, 32767}, {UG_UINT16, 0, 65535},
      {UG_UINT32, 0, UINT32_MAX}, {UG_UINT64, 0, 0x1p64}, {UG_BFLOAT16, -HUGE_VAL, HUGE_VAL}};
  // clang-format on
  for (const auto& c : cases) {
    const Tensors inputs = {Make({c.dtype, {0}, {}}), I32({}, {0})};
    EXPECT_TRUE(Holds(Run(1, inputs, OpModel("Max", {}))[0], {}, {c.lowest}));
    EXPECT_TRUE(Holds(Run(1, inputs, OpModel("Min", {}))[0], {}, {c.highest}));
  }
}

TEST_P(DTypes, EachOpRoundsOnceAndToEven) {
  for (const auto& [dtype, last] : {std::pair{UG_FLOAT16, 2048.}, {UG_BFLOAT16, 256.}}) {
    const auto model = [](UG_Context* c, const Tensors& in, UG_Status* s) {
      UG_Tensor* one = UG_OnesLike(c, in[0], s);
      const Tensors terms = {in[0], one, one};
      return Tensors{UG_AddV2(c, UG_AddV2(c, in[0], one, s), one, s),
                     UG_AddN(c, terms.data(), 3, s)};
    };
    const Tensors out = Run(2, {Make({dtype, {2}, {last, last + 2}})}, model);
    EXPECT_TRUE(Holds(out[0], {2}, {last, last + 4}, 0));
    EXPECT_TRUE(Holds(out[1], {2}, {last + 2, last + 4}, 0));
  }
  EXPECT_EQ(UG_ReadScalar(UG_NewScalar(ctx, UG_FLOAT16, 65520, status), status), INFINITY);
  EXPECT_EQ(UG_ReadScalar(UG_NewScalar(ctx, UG_FLOAT16, 0x1.8p-24, status), status), 0x1p-23);
}

// Added one at a time in the dtype itself, ones would stop counting at 2048 or 256.
TEST_P(DTypes, SumsOfValuesAndOfGradientsAccumulateInFloat32) {
  for (const UG_DataType dtype : kHalves) {
    UG_Tensor *ones = Make(Filled(dtype, {4096}, 1)), *one = Make({dtype, {}, {1}});
    UG_Tensor* zeros = Make(Filled(UG_INT32, {4096}, 0));
    const auto model = [](UG_Context* c, const Tensors& in, UG_Status* s) {
      const int64_t axis = 0;
      return Tensors{UG_Sum(c, in[0], &axis, 1, 0, s), UG_Mean(c, in[0], &axis, 1, 0, s)};
    };
    const Tensors out = Run(2, {ones}, model);
    EXPECT_TRUE(Near(out[0], Make({dtype, {}, {4096}}), 0));
    EXPECT_TRUE(Near(out[1], one, 0));
    const Model gather = GradientOf(OpModel("GatherV2", {}), 3);
    EXPECT_TRUE(Holds(Run(3, {Make({dtype, {1}, {1}}), zeros, I32({}, {0}), ones}, gather)[0], {1},
                      {4096}, 0));
  }
  const auto in_a_loop = [](UG_Context* c, const Tensors& in, UG_Status* s) {
    const auto add = [&](UG_Context* trip, const Tensors& v, UG_Status* t) {
      return Tensors{UG_AddV2(trip, v[0], in[0], t)};
    };
    return Tensors{Repeat(c, 512, {UG_ZerosLike(c, in[0], s)}, add, s)};
  };
  UG_Tensor* one = Make({UG_BFLOAT16, {}, {1}});
  EXPECT_TRUE(
      Near(Run(1, {one, one}, GradientOf(in_a_loop, 1))[0], Make({UG_BFLOAT16, {}, {512}}), 0));
}

TEST_P(DTypes, GradientsOfManyCallsBranchesAndLoopsAccumulateInFloat32) {
  using In = const Tensors&;
  const Lang::Block negate = [](Lang l, In in) { return Tensors{l.Op("Neg", in)}; };
  UG_Function* function = Function(1, Lang::AsModel(negate));
  const Lang::Block uses[] = {
      [&](Lang l, In in) { return harness::Call(l.c, function, in, l.s); },
      [&](Lang l, In in) { return negate(l, {l.Op("Identity", in)}); },
      [&](Lang l, In in) { return InBranch(l, in, negate); },
      [&](Lang l, In in) {
        return l.For(l.Int(1), {l.Op("ZerosLike", in)}, [&](Lang b, In) { return negate(b, in); });
      },
  };
  for (const int64_t size : {1, 300}) {
    for (const Lang::Block& use : uses) {
      const Lang::Block often = [&](Lang l, In in) {
        Tensors outputs(272);
        for (UG_Tensor*& output : outputs) output = use(l, in)[0];
        return outputs;
      };
      UG_Tensor* x = Make(Filled(UG_BFLOAT16, {size}, 1));
      EXPECT_TRUE(
          Holds(Run(1, {x}, Lang::AsModel(Derivative(often)))[0], {size}, Values(size, -272), 0))
          << &use - uses;
    }
  }
}

TEST_P(DTypes, UniformDrawsStayBelowOne) {
  for (const UG_DataType dtype : kHalves) {
    const Model draw = OpModel("StatelessRandomUniform", {{"dtype", dtype}});
    const Values drawn = Read(Run(1, {I32({1}, {20000}), I32({2}, {1, 2})}, draw)[0]).values;
    EXPECT_EQ(std::ranges::min(drawn), 0);
    EXPECT_EQ(std::ranges::max(drawn), 1 - (dtype == UG_FLOAT16 ? 0x1p-10 : 0x1p-7));
  }
}

TEST_P(DTypes, GradientsOf16BitFloatsAreCheckedInFloat64) {
  UG_Tensor* x = Make({UG_BFLOAT16, {2}, {0.5, -1.25}});
  UG_CheckReport* report =
      UG_CheckGradients(ctx, Function(1, OpModel("Tanh", {})), &x, 1, nullptr, status);
  ASSERT_TRUE(Ok());
  EXPECT_EQ(UG_CheckPassed(report), 1);
  EXPECT_NE(std::strstr(UG_CheckSummary(report), "float64"), nullptr);
  UG_DeleteCheckReport(report);
}

TEST_P(DTypes, FilesWidenUnlessAskedForWhatIsStored) {
  const Folder folder;
  const std::string path = folder.Path("x");
  for (const UG_DataType dtype : harness::kDenseDTypes) {
    UG_Tensor *x = Make({dtype, {2}, {1, 0}}),
              *wide = Make({UG_DataTypeWidened(dtype), {2}, {1, 0}});
    const char* name = "x";
    UG_SaveTensors(path.c_str(), &name, &x, 1, nullptr, nullptr, 0, status);
    UG_TensorFile* file = UG_OpenTensorFile(path.c_str(), status);
    EXPECT_TRUE(Near(UG_LoadTensor(ctx, file, name, status), wide));
    EXPECT_TRUE(Near(UG_LoadTensorWithFlags(ctx, file, name, UG_LOAD_AS_STORED, status), x));
    UG_DeleteTensorFile(file);

    UG_SaveNpy(path.c_str(), x, status);
    if (dtype == UG_BFLOAT16) {
      EXPECT_TRUE(Failed(UG_UNIMPLEMENTED, "the .npy format has no bfloat16"));
      continue;
    }
    EXPECT_TRUE(Near(UG_LoadNpy(ctx, path.c_str(), status), wide));
    EXPECT_TRUE(Near(UG_LoadNpyWithFlags(ctx, path.c_str(), UG_LOAD_AS_STORED, status), x));
  }
  UG_LoadNpyWithFlags(ctx, path.c_str(), 2, status);
  EXPECT_TRUE(Failed(UG_INVALID_ARGUMENT, "unknown flags 2"));
}

}  // namespace
}  // namespace ug::test
