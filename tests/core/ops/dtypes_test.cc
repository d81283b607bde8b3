// Runs the rows of the op table again in each dtype that they are not written in. An op must refuse
// the dtype by name, or give what it gives in float32 or int64, rounded or wrapped once.

#include "tests/core/ops/rows.h"
#include "tests/harness/modes.h"
#include "tests/support/fixture.h"
#include "tests/support/stride.h"

namespace ug::test {
namespace {

using harness::Evaluate;
using harness::kEager;
using harness::kModes;
using harness::Outcome;

class EveryOp : public ApiTest, public testing::WithParamInterface<UG_DataType> {
 protected:
  // `model` in the wide dtype. A result is cast back where `results` has the dtype under test.
  Model BetweenCasts(const Model& model, const Arrays& results) const {
    return [=, this](UG_Context* c, Tensors in, UG_Status* s) {
      for (UG_Tensor*& x : in) {
        if (UG_TensorType(x) == dtype_) x = UG_Cast(c, x, is_float_ ? UG_FLOAT32 : UG_INT64, s);
      }
      Tensors out = model(c, in, s);
      for (size_t i = 0; i < out.size() && i < results.size(); ++i) {
        if (results[i].dtype == dtype_) out[i] = UG_Cast(c, out[i], dtype_, s);
      }
      return out;
    };
  }

  // Returns the results, or none if the op refuses the inputs.
  Arrays Check(const Row& row, const char* what, const Model& model, const Arrays& inputs) {
    const Outcome got = Evaluate(eager, kEager, model, inputs);
    const Outcome wide = Evaluate(eager, kEager, BetweenCasts(model, got.results), inputs);
    const auto fail = [&](const harness::Mode& mode, const std::string& why) {
      ADD_FAILURE_AT(row.file, row.line)
          << row.op << ", " << what << ", " << mode.name << ": " << why;
      return Arrays();
    };
    if (got.code != UG_OK) {
      const bool named = got.message.find(UG_DataTypeName(dtype_)) != std::string::npos;
      const bool clear = got.code != UG_INTERNAL && (named || got.code == wide.code);
      return clear ? Arrays() : fail(kEager, got.message);
    }
    if (wide.code != UG_OK) return fail(kEager, "only the wide dtype fails: " + wide.message);
    // The traced modes take turns, which keeps the test quick.
    for (const harness::Mode& mode : {kEager, kModes[1 + turn_++ % (std::size(kModes) - 1)]}) {
      const Outcome outcome = Evaluate(eager, mode, model, inputs);
      if (outcome.code != UG_OK) return fail(mode, outcome.message);
      for (size_t i = 0; i < wide.results.size(); ++i) {
        // What the table allows in float32, which may tip a result to the next 16-bit float.
        const double slack = 1e-5 * row.slack, step = dtype_ == UG_FLOAT16 ? 0x1p-10 : 0x1p-7;
        const std::string difference =
            Difference(outcome.results.at(i), wide.results[i], {step + slack, slack});
        if (!difference.empty())
          return fail(mode, "result " + std::to_string(i) + " " + difference);
      }
    }
    ++checked_;
    return got.results;
  }

  const UG_DataType dtype_ = GetParam();
  const bool is_float_ = UG_DataTypeIsFloat(dtype_) != 0;
  int turn_ = 0;
  int checked_ = 0;
};

TEST_P(EveryOp, RefusesTheDTypeOrAgreesWithAWiderOne) {
  int count = 0;
  for (const Row& row : Rows::All()) {
    Arrays inputs = InputsIn(dtype_, row);
    if (inputs.empty() || count++ % kStride != 0) continue;
    const Model model = ModelOf(row);
    const Arrays results = Check(row, "values", model, inputs);
    if (!is_float_ || results.empty() || !row.differences) continue;
    const Model gradient = harness::GradientOf(model, inputs.size());
    for (const Array& result : results) {
      inputs.push_back(result.is_float() ? Draw(Drawn(result.dtype, result.shape, 1, 2), 100)
                                         : Array());
    }
    Check(row, "gradient", gradient, inputs);
  }
  EXPECT_GT(checked_, 100 / kStride);
}

INSTANTIATE_TEST_SUITE_P(, EveryOp, testing::ValuesIn(kOtherDTypes),
                         [](const auto& dtype) { return UG_DataTypeName(dtype.param); });

}  // namespace
}  // namespace ug::test
