// The expected numbers are TensorFlow's for the seed (7, -3).

#include <algorithm>
#include <cmath>

#include "tests/core/ops/rows.h"
#include "tests/support/fixture.h"

namespace ug::test {
namespace {

// Elements 0, 1, 1000 and 100000.
const struct {
  const char* op;
  UG_DataType dtype;
  Values values;
} kDraws[] = {
    {"StatelessRandomUniform",
     UG_FLOAT32,
     {0.4346421957015991, 0.06527590751647949, 0.3487827777862549, 0.8101096153259277}},
    {"StatelessRandomUniform",
     UG_FLOAT64,
     {0.47713778180121613, 0.9809041063278245, 0.7962141071807591, 0.3896943152471488}},
    {"StatelessRandomNormal",
     UG_FLOAT32,
     {0.5147376656532288, 1.1838536262512207, 1.100408673286438, 0.2537801265716553}},
    {"StatelessRandomNormal",
     UG_FLOAT64,
     {-0.1456107780640622, 1.2077654819729078, -0.6639555110350056, 0.8467897228743942}},
    {"StatelessTruncatedNormal",
     UG_FLOAT32,
     {0.5147376656532288, 1.1838536262512207, -1.3604097366333008, -0.13321103155612946}},
    {"StatelessTruncatedNormal",
     UG_FLOAT64,
     {-0.1456107780640622, 1.2077654819729078, -0.24599730872810205, -0.02531674351456362}},
};

class RandomOps : public ApiTest {};

TEST_F(RandomOps, MatchTensorFlowFarIntoTheStream) {
  for (const auto& draw : kDraws) {
    const Tensors all = Execute(ctx, draw.op, {{"dtype", draw.dtype}},
                                {I32({1}, {100001}), I64({2}, {7, -3})}, status);
    const Tensors some = Execute(ctx, "GatherV2", {},
                                 {all.at(0), I32({4}, {0, 1, 1000, 100000}), I32({}, {0})}, status);
    EXPECT_TRUE(Holds(some.at(0), {4}, draw.values)) << draw.op;
  }
}

TEST_F(RandomOps, DropoutDropsAtItsRate) {
  const Tensors y = Execute(ctx, "Dropout", {{"rate", 0.75}},
                            {Make(Filled(UG_FLOAT32, {100000}, 1)), I32({2}, {1, 2})}, status);
  const Values values = Read(y.at(0)).values;
  const int64_t kept = std::ranges::count(values, 4);
  EXPECT_NEAR(kept, 25000, 550);  // Four standard deviations.
  EXPECT_EQ(std::ranges::count(values, 0), 100000 - kept);
}

}  // namespace

UG_OP_ROWS(rows) {
  const Array seed = Ints({7, -3});
  for (const auto& draw : kDraws) {
    rows.Add(draw.op, {Ints({2, 1}), seed}, {{"dtype", draw.dtype}})
        .Gives(Array{draw.dtype, {2, 1}, {draw.values[0], draw.values[1]}});
  }
  rows.Add("StatelessRandomUniform", {Ints({2}), Ints({1})}).Fails("seed must have shape [2]");
  rows.Add("StatelessRandomNormal", {Ints({-2}), seed}).Fails("negative");

  // These are for the seed (1, 2).
  const Array three = Ints({3}), other = Ints({1, 2});
  rows.Add("StatelessRandomUniformInt", {three, other, I32(-3), I32(1000)})
      .Gives(I32({3}, {97, 284, 647}));
  rows.Add("StatelessRandomUniformInt", {three, other, I64({}, {-3}), I64({}, {1000})})
      .Gives(I64({3}, {928, 223, 146}));
  rows.Add("StatelessRandomUniformInt", {three, other, I32(INT32_MIN), I32(INT32_MAX)})
      .Gives(I32({3}, {-1041495508, -409430799, 1811907646}));
  rows.Add("StatelessRandomUniformInt", {Ints({0}), other, I32(5), I32(5)}).Gives(I32({0}, {}));
  rows.Add("StatelessRandomUniformInt", {three, other, I32(5), I32(5)}).Fails("minval is 5");
  rows.Add("StatelessRandomUniformFullInt", {three, other}, {{"dtype", UG_INT32}})
      .Gives(I32({3}, {1105988140, 1738052849, -335576002}));

  // Each way of drawing has a parameter.
  rows.Add("StatelessRandomGammaV2", {Ints({2, 3}), seed, F64({3}, {0.25, 1, 3.5})})
      .Gives(F64({2, 3}, {0.6994055734273135, 0.7506440757967686, 5.131213806219173,
                          0.7600528094974291, 0.4434295716306229, 2.7182537702177534}))
      .Gradient({{}, {}, F64({3}, {5.508069467571958, 1.7634510312984688, 2.183664820173538})});
  // Only for a large shape does a draw follow its quantile as the shape changes. The differences of
  // such large numbers lose digits, and TensorFlow's slope is a fifth off at the second.
  rows.Add("StatelessRandomGammaV2", {Ints({2}), seed, F64({2}, {40000, 90000})})
      .Gives(F64({2}, {40241.705315328414, 89951.7775148761}))
      .Looser(20)
      .NotInTensorFlow();
  rows.Add("StatelessRandomGammaV2", {three, seed, F64({3}, {0, -1, NAN})})
      .Gives(F64({3}, {NAN, NAN, NAN}))
      .NoGradientCheck()
      .NotInTensorFlow();
  rows.Add("StatelessRandomGammaV2", {three, seed, Floats({2})}).Fails("does not end with");
  rows.Add("StatelessRandomPoisson", {Ints({2, 4}), seed, F64({4}, {0, 2.5, 12, 1000})})
      .Gives(I64({2, 4}, {0, 1, 15, 1008, 0, 3, 15, 1008}));
  rows.Add("StatelessRandomPoisson", {Ints({0, 2}), seed, I32({2}, {1, 2})}).Gives(I64({0, 2}, {}));
  rows.Add("StatelessRandomPoisson", {three, seed, F64(-1)}).Fails("lam holds -1");

  // The uniform numbers are 0.48, 0.98, 0.72, 0.43, and 0.15, 0.91, 0.45, 0.41.
  rows.Add("StatelessRandomCategorical", {F64({2, 3}, {0, 0, std::log(2), 9, -INFINITY, 9}), seed},
           {{"num_samples", 4}})
      .Gives(I64({2, 4}, {1, 2, 2, 1, 0, 2, 0, 0}));
  rows.Add("StatelessRandomCategorical", {F64({3}, {0, INFINITY, 1}), seed}).Gives(I64({1}, {1}));
  rows.Add("StatelessRandomCategorical", {F64({2}, {0, NAN}), seed}).Fails("above -inf");
  rows.Add("StatelessRandomCategorical", {Floats({0}), seed}).Fails("above -inf");

  const Array x = F64({2}, {3, 5});
  rows.Add("Dropout", {x, seed}, {{"rate", 0.25}}).Gives(F64({2}, {4, 0}));
  rows.Add("Dropout", {x, seed}, {{"rate", 0}}).Gives(x);
  rows.Add("Dropout", {x, seed}, {{"rate", 1}}).Fails("rate is 1");
}

}  // namespace ug::test
