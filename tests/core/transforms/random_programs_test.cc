// Seeded random programs at awkward points: zeros, poles, infinities and NaN, with several dtypes
// and with loops, checkpoints and branches. Their values and two orders of derivatives are the same
// in every mode, as far as docs/gradients.md promises.

#include <cmath>
#include <random>
#include <string_view>

#include "tests/core/graph/loop_language.h"
#include "tests/support/plugins.h"
#include "tests/support/stride.h"

namespace ug::test {
namespace {

using In = const Tensors&;
using T = UG_Tensor*;

// Maps the float64 vectors in scope to a new one.
using Term = std::function<T(Lang, In)>;

constexpr int64_t kLength = 4;

T As(Lang l, T x, UG_DataType dtype) { return UG_Cast(l.c, x, dtype, l.s); }
T Shaped(Lang l, T x, const Sizes& shape) {
  return UG_Reshape(l.c, x, shape.data(), shape.size(), l.s);
}
T Constant(Lang l, UG_DataType dtype, const Values& values) {
  return harness::NewTensor(l.c, {dtype, {kLength}, values}, l.s);
}

Tensors With(Tensors scope, T first, T second) {
  scope.insert(scope.begin(), {first, second});
  return scope;
}

class Composer {
 public:
  explicit Composer(int seed) : random_(seed) {}

  bool has_product() const { return has_product_; }

  template <typename Choice>
  Choice Pick(const std::vector<Choice>& choices) {
    return choices[random_() % choices.size()];
  }
  Values Draw(const Values& choices) {
    Values values(kLength);
    for (double& value : values) value = Pick(choices);
    return values;
  }

  Term Compose(int depth, int nesting) {
    if (depth == 0) {
      return [pick = random_()](Lang, In scope) { return scope[pick % scope.size()]; };
    }
    const bool nests = nesting > 0 && random_() % 3 == 0;
    const Term a = Compose(depth - 1, nesting - nests);
    const Term b = Compose(nests ? 2 : static_cast<int>(random_() % depth), nesting - nests);
    if (nests) return random_() % 3 == 0 ? Branch(a, b) : Loop(a, b);
    return random_() % 2 == 0 ? Arithmetic(a, b) : Selection(a, b);
  }

 private:
  Term Arithmetic(const Term& a, const Term& b) {
    const auto* unary = Pick<const char*>({"Sqrt", "Sqrt", "Square", "Log", "Cos", "Neg", "Atan"});
    const auto* binary = Pick<const char*>({"AddV2", "Sub", "Mul", "RealDiv", "SquaredDifference"});
    const auto dtype = Pick<UG_DataType>({UG_FLOAT32, UG_INT32, UG_UINT8, UG_BOOL});
    if (random_() % 8 == 0) {
      has_product_ = true;
      return [=](Lang l, In s) {
        T product = l.Op("MatMul", {Shaped(l, a(l, s), {2, 2}), Shaped(l, b(l, s), {2, 2})});
        return Shaped(l, product, {kLength});
      };
    }
    has_product_ = has_product_ || binary == std::string_view("Mul");
    return Pick<Term>({
        [=](Lang l, In s) { return l.Op(unary, {a(l, s)}); },
        [=](Lang l, In s) { return l.Op(unary, {a(l, s)}); },
        [=](Lang l, In s) {
          return l.Op(binary, {a(l, s), b(l, s)});
        },
        [=](Lang l, In s) { return l.Add(As(l, As(l, a(l, s), dtype), UG_FLOAT64), b(l, s)); },
    });
  }

  Term Selection(const Term& a, const Term& b) {
    const Values mask = Draw({0, 1}), places = Draw({0, 1, 2, 3});
    return Pick<Term>({
        [=](Lang l, In s) {
          return l.Op("SelectV2", {Constant(l, UG_BOOL, mask), a(l, s), b(l, s)});
        },
        [=](Lang l, In s) { return l.Mul(Constant(l, UG_FLOAT64, mask), a(l, s)); },
        [=](Lang l, In s) {
          return l.Op("Maximum", {a(l, s), b(l, s)});
        },
        [=](Lang l, In s) {
          return l.Op("GatherV2", {a(l, s), Constant(l, UG_INT32, places), l.Int(0)});
        },
    });
  }

  // Of the variables, one is overwritten and one is not a float.
  Term Loop(const Term& a, const Term& b) {
    const int trips = Pick<int>({0, 1, 2, 3}), every = Pick<int>({0, 0, 1, 2});
    const auto dtype = Pick<UG_DataType>({UG_UINT8, UG_BOOL, UG_INT32});
    const int result = Pick<int>({0, 1});
    return [=](Lang l, In s) {
      UG_LoopOptions* options = UG_NewLoopOptions(l.s);
      UG_SetCheckpointInterval(options, every, l.s);
      const auto body = [&](Lang inner, In v) {
        T next = b(inner, With(s, v[0], v[0]));
        return Tensors{next, v[0], As(inner, next, dtype)};
      };
      const Tensors out = Repeat(l, trips, {a(l, s), s[0], As(l, s[0], dtype)}, body, options);
      UG_DeleteLoopOptions(options);
      return l.Add(out[result], As(l, out[2], UG_FLOAT64));
    };
  }

  static Term Branch(const Term& a, const Term& b) {
    return [=](Lang l, In s) {
      return l.If(
          l.Less(l.Sum(s.back()), l.Real(2.25)), 2, {a(l, s), s[0]},
          [&](Lang yes, In v) {
            return Tensors{b(yes, With(s, v[0], v[1])), As(yes, v[0], UG_UINT8)};
          },
          [&](Lang no, In v) {
            return Tensors{v[1], As(no, v[1], UG_UINT8)};
          })[0];
    };
  }

  std::mt19937 random_;
  bool has_product_ = false;
};

// A trace may find a derivative where op by op there is NaN. The reverse happens only at second
// order, to a product whose gradient is absent or whose factor is watched in only some trips.
std::string Difference(Array traced, const Array& eager, int order, bool has_product) {
  for (size_t i = 0; order > 0 && i < traced.values.size() && i < eager.values.size(); ++i) {
    if (std::isnan(eager.values[i]) ||
        (order == 2 && has_product && std::isnan(traced.values[i]))) {
      traced.values[i] = eager.values[i];
    }
  }
  return harness::Difference(traced, eager, {1e-6, 1e-6});
}

class RandomPrograms : public ApiTest {
 protected:
  ~RandomPrograms() override { UG_SetTracingImplementation("graphdef", nullptr); }

  Tensors Eval(const char* mode, In inputs, const Lang::Block& block) {
    UG_SetTracingImplementation(mode, status);
    return Run(2, inputs, Lang::AsModel(block));
  }

  void ExpectAgreement(int first_seed, int count, const Values& points,
                       const char* mode = "graphdef") {
    for (int seed = first_seed; seed < first_seed + count; seed += kStride) {
      Composer composer(seed);
      const Tensors inputs = {F64({kLength}, composer.Draw(points)),
                              F64({kLength}, composer.Draw(points))};
      const Term term = composer.Compose(4, 2);
      Lang::Block block = [&](Lang l, In in) { return Tensors{term(l, in), in[1]}; };
      for (int order = 0; order <= 2; ++order, block = Derivative(block)) {
        SCOPED_TRACE(testing::Message() << "seed " << seed << ", order " << order);
        const Tensors expected = Eval("eager", inputs, block);
        const Tensors compiled = Eval(mode, inputs, block);
        UG_SetTracingImplementation("graphdef", status);
        const Tensors with_traced_bodies = block({ctx, status}, inputs);
        ASSERT_TRUE(Ok());
        for (int i = 0; i < 2; ++i) {
          for (T traced : {compiled[i], with_traced_bodies[i]}) {
            EXPECT_EQ(Difference(Read(traced), Read(expected[i]), order, composer.has_product()),
                      "");
          }
        }
      }
    }
  }
};

TEST_F(RandomPrograms, AgreeAtZerosAndPoles) { ExpectAgreement(0, 300, {0, 0, 1, 4, -1, 0.25}); }

TEST_F(RandomPrograms, AgreeAtInfinitiesAndNan) {
  ExpectAgreement(1000, 300, {0, 1, 4, -1, 0.25, 2, INFINITY, -INFINITY, NAN});
}

TEST_F(RandomPrograms, AgreeOnAPjrtDevice) {
  if (!FindPjrtPlugin()) GTEST_SKIP() << "no PJRT plug-in";
  const int count = std::getenv("UNIGRAD_EVERY_ROW") != nullptr ? 100 : 4;
  ExpectAgreement(2000, count, {0, 0, 1, 4, -1, 0.25, 2, INFINITY, NAN}, "mlir");
}

}  // namespace
}  // namespace ug::test
