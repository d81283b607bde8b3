// Runs the rows of the op table; rows.h says what is checked.

#include <algorithm>
#include <cmath>
#include <set>

#include "tests/core/ops/rows.h"
#include "tests/harness/modes.h"
#include "tests/support/fixture.h"
#include "tests/support/stride.h"

namespace ug::test {
namespace {

using harness::Evaluate;
using harness::GradientOf;
using harness::kEager;
using harness::kModes;
using harness::Mode;
using harness::Outcome;
using harness::Tolerance;

// Large inputs are there for the kernels, which an eager and a compiled run reach.
constexpr int64_t kLargeInput = 10'000;

bool AnyIsLarge(const Arrays& arrays) {
  return std::ranges::any_of(arrays,
                             [](const Array& array) { return array.values.size() > kLargeInput; });
}

// Always, but under a sanitizer. There each row's eager values are checked, and a share of the
// rest.
bool TakesItsTurn() {
  static int turn = 0;
  return turn++ % kStride == 0;
}

bool IsDifferentiable(const std::string& op) {
  return (UG_OpInfoFlags(UG_FindOpInfo(op.c_str())) & UG_OP_DIFFERENTIABLE) != 0;
}

bool HasFloat64(const Arrays& arrays) {
  return std::ranges::count(arrays, UG_FLOAT64, &Array::dtype) > 0;
}

Arrays InFloat32(Arrays arrays) {
  for (Array& array : arrays) {
    if (array.dtype == UG_FLOAT64) array.dtype = UG_FLOAT32;
  }
  return arrays;
}

Arrays Joined(Arrays first, const Arrays& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

double Largest(const Array& array) {
  double largest = 0;
  for (const double value : array.values) largest = std::max(largest, std::abs(value));
  return largest;
}

// Random weights for the float64 arrays, the only ones precise enough for finite differences.
Arrays WeightsFor(const Arrays& arrays, int position) {
  Arrays weights;
  for (const Array& array : arrays) {
    weights.push_back(array.dtype == UG_FLOAT64 ? Draw(Floats(array.shape, -1, 1), position++)
                                                : Array());
  }
  return weights;
}

Arrays OnesFor(const Arrays& arrays) {
  Arrays ones;
  for (const Array& array : arrays) {
    ones.push_back(array.is_float() ? Filled(array.dtype, array.shape, 1) : Array());
  }
  return ones;
}

// Two examples along a new first axis.
Array Stacked(Array first, const Array& second) {
  first.shape.insert(first.shape.begin(), 2);
  first.values.insert(first.values.end(), second.values.begin(), second.values.end());
  return first;
}

// The sum of the products of the elements, and the length of those products as a vector.
struct InnerProduct {
  void Add(const Array& x, const Array& y) {
    for (size_t k = 0; k < x.values.size() && k < y.values.size(); ++k) {
      sum += x.values[k] * y.values[k];
      size = std::hypot(size, x.values[k] * y.values[k]);
    }
  }

  double sum = 0;
  double size = 0;
};

// Each of the traced modes in turn.
const Mode& NextTracedMode() {
  static size_t turn = 0;
  return kModes[1 + turn++ % (std::size(kModes) - 1)];
}

// The checks of one row. Each stops at its first failure, since the later ones would repeat it.
class RowCheck {
 public:
  RowCheck(UG_Context* eager, const Row& row)
      : eager_(eager),
        row_(row),
        model_(ModelOf(row)),
        inputs_(InputsOf(row)),
        float32_too_(!row.as_written && HasFloat64(inputs_)) {}

  void Run() {
    if (row_.error_code != UG_OK) return CheckError();
    if (!row_.reference) {
      Fail("values", kEager, "the row says nothing of what to expect");
      return;
    }
    if (!Agrees("values", model_, inputs_, row_.reference(inputs_), Kind::kValues)) return;
    if (AnyIsLarge(inputs_) && !TakesItsTurn()) return;

    const Arrays results = Evaluate(eager_, kEager, model_, inputs_).results;
    if (!AnyIsLarge(inputs_) && TakesItsTurn() && !CheckTransforms(results)) return;
    const Model first = GradientOf(model_, inputs_.size());
    if (!row_.stated_gradients.empty()) {
      Agrees("gradient", first, Joined(inputs_, OnesFor(results)), row_.stated_gradients);
    } else if (row_.differences && !IsDifferentiable(row_.op)) {
      Arrays zeros = OnesFor(inputs_);
      for (Array& array : zeros) std::ranges::fill(array.values, 0);
      Agrees("gradient", first, Joined(inputs_, OnesFor(results)), zeros);
    } else if (row_.differences && HasFloat64(inputs_) && HasFloat64(results)) {
      // The seeds of order 1 are inputs at order 2, so even a linear op has something to show.
      const Arrays seeds = WeightsFor(results, 100);
      if (!MatchesDifferences("gradient", model_, inputs_, seeds) || !TakesItsTurn()) return;
      Arrays weights = WeightsFor(inputs_, 200);
      for (size_t i = 0; i < weights.size(); ++i) {
        if (row_.IsFixed(i)) weights[i] = Array();
      }
      MatchesDifferences("second gradient", first, Joined(inputs_, seeds), weights);
    }
  }

 private:
  enum class Kind { kValues, kGradients };

  bool Fail(const std::string& what, const Mode& mode, const std::string& why) {
    std::string call;
    for (const Array& input : inputs_) {
      call += (call.empty() ? "" : ", ") +
              (UG_DataTypeName(input.dtype) + harness::ToString(input.shape));
    }
    ADD_FAILURE_AT(row_.file, row_.line)
        << row_.op << "(" << call << "), " << what << ", " << mode.name << ": " << why;
    return false;
  }

  void CheckError() {
    for (const Mode& mode : kModes) {
      const Outcome outcome = Evaluate(eager_, mode, model_, inputs_);
      const bool named = mode.way != Mode::Way::kEager ||
                         outcome.message.find(row_.error_part) != std::string::npos;
      if (outcome.code == row_.error_code && named) continue;
      Fail("error", mode, "got code " + std::to_string(outcome.code) + " " + outcome.message);
      return;
    }
  }

  Tolerance ToleranceFor(const Array& expected, Kind kind) const {
    if (row_.six_digits && (kind == Kind::kValues || !row_.stated_gradients.empty()))
      return {1e-5, 0};
    const double base = row_.slack * (expected.dtype == UG_FLOAT32 ? 1e-5 : 1e-12);
    if (kind == Kind::kValues) return {base, base};
    // An element of a gradient is often a sum, whose rounding goes with the size of its terms.
    const double scale = row_.stated_gradients.empty() ? std::max(1.0, Largest(expected)) : 1;
    return {10 * base, 10 * base * scale};
  }

  bool AgreesInEachMode(const std::string& what, const Model& model, const Arrays& inputs,
                        const Arrays& expected, Kind kind) {
    for (const Mode& mode : kModes) {
      if (AnyIsLarge(inputs) && mode.hidden != Mode::Hidden::kNothing) continue;
      const bool values_of_kernel = kind == Kind::kValues && mode.way == Mode::Way::kEager;
      if (!values_of_kernel && !TakesItsTurn()) continue;
      const Outcome outcome = Evaluate(eager_, mode, model, inputs);
      if (outcome.code != UG_OK) return Fail(what, mode, outcome.message);
      if (outcome.results.size() < expected.size()) return Fail(what, mode, "too few results");
      for (size_t i = 0; i < expected.size(); ++i) {
        if (!expected[i].present()) continue;
        const std::string difference =
            Difference(outcome.results[i], expected[i], ToleranceFor(expected[i], kind));
        if (difference.empty()) continue;
        return Fail(what, mode, "result " + std::to_string(i) + " " + difference);
      }
      if (kind == Kind::kValues && mode.constant_indices && mode.hidden == Mode::Hidden::kNothing &&
          !outcome.shapes_inferred && !row_.dynamic_shape) {
        return Fail(what, mode, "the shape rule leaves unknown what can be known");
      }
    }
    return true;
  }

  bool Agrees(const std::string& what, const Model& model, const Arrays& inputs,
              const Arrays& expected, Kind kind = Kind::kGradients) {
    return AgreesInEachMode(what, model, inputs, expected, kind) &&
           (!float32_too_ || AgreesInEachMode(what + " in float32", model, InFloat32(inputs),
                                              InFloat32(expected), kind));
  }

  // With each input alone, with the floats, and with all of them.
  bool CheckTransforms(const Arrays& results) {
    std::set<std::vector<int32_t>> groups;
    std::vector<int32_t> floats, all;
    for (int32_t i = 0; i < inputs_.size(); ++i) {
      groups.insert({i});
      all.push_back(i);
      if (inputs_[i].is_float()) floats.push_back(i);
    }
    groups.insert({floats, all});
    groups.erase(std::vector<int32_t>());
    return results.empty() || std::ranges::all_of(groups, [&](const std::vector<int32_t>& group) {
             return BatchesAsALoop(group, results) && TransposesTheGradient(group, results);
           });
  }

  bool AgreesEagerlyAndTraced(const std::string& what, const Model& model, const Arrays& inputs,
                              const Arrays& expected) {
    for (const Mode& mode : {kEager, NextTracedMode()}) {
      const Outcome outcome = Evaluate(eager_, mode, model, inputs);
      if (outcome.code != UG_OK) return Fail(what, mode, outcome.message);
      for (size_t i = 0; i < expected.size(); ++i) {
        const std::string difference = Difference(outcome.results.at(i), expected[i],
                                                  ToleranceFor(expected[i], Kind::kGradients));
        if (!difference.empty())
          return Fail(what, mode, "result " + std::to_string(i) + " " + difference);
      }
    }
    return true;
  }

  static std::string Named(std::string what, const std::vector<int32_t>& group) {
    for (const int32_t i : group) what += " " + std::to_string(i);
    return what;
  }

  // The second example is the first of these that the op takes and gives like results for.
  bool BatchesAsALoop(const std::vector<int32_t>& mapped, const Arrays& results) {
    enum class Change { kAllElements, kFloats, kNone };
    for (const Change change : {Change::kAllElements, Change::kFloats, Change::kNone}) {
      Arrays other = inputs_, stacks = inputs_;
      for (const int32_t i : mapped) {
        Array& x = other[i];
        if (change == Change::kAllElements && !x.is_float()) std::ranges::reverse(x.values);
        if (change != Change::kNone && x.is_float() && !row_.IsFixed(i)) {
          for (double& value : x.values) value /= 2;
        }
        stacks[i] = Stacked(inputs_[i], x);
      }
      const Outcome second = Evaluate(eager_, kEager, model_, other);
      if (!std::ranges::equal(second.results, results, {}, &Array::shape, &Array::shape)) continue;
      Arrays expected;
      for (size_t k = 0; k < results.size(); ++k) {
        expected.push_back(Stacked(results[k], second.results[k]));
      }
      return AgreesEagerlyAndTraced(
          Named("vmap over", mapped),
          harness::Transformed(UG_NewVmap, model_, results.size(), mapped), stacks, expected);
    }
    return Fail("vmap", kEager, "the op does not repeat its results");
  }

  // <u, Jv> in forward mode is <J'u, v> in reverse mode.
  bool TransposesTheGradient(const std::vector<int32_t>& varied, const Arrays& results) {
    const auto can_vary = [&](int32_t i) {
      return inputs_[i].dtype == UG_FLOAT64 && !row_.IsFixed(i);
    };
    const bool has_gradient = row_.differences || !row_.stated_gradients.empty();
    if (!has_gradient || !std::ranges::all_of(varied, can_vary)) return true;
    const std::string what = Named("tangent along", varied);
    const Arrays seeds = WeightsFor(results, 100), directions = WeightsFor(inputs_, 300);
    const Outcome reverse =
        Evaluate(eager_, kEager, GradientOf(model_, inputs_.size()), Joined(inputs_, seeds));
    if (reverse.code != UG_OK) return Fail(what, kEager, reverse.message);
    Arrays arguments = inputs_;
    InnerProduct pulled, pushed;
    for (const int32_t i : varied) {
      arguments.push_back(directions[i]);
      pulled.Add(reverse.results[i], directions[i]);
    }
    if (!std::isfinite(pulled.sum)) return true;
    const Model jvp = harness::Transformed(UG_NewJvp, model_, results.size(), varied);
    const Outcome forward = Evaluate(eager_, kEager, jvp, arguments);
    if (forward.code != UG_OK) return Fail(what, kEager, forward.message);
    for (size_t k = 0; k < results.size(); ++k)
      pushed.Add(forward.results[results.size() + k], seeds[k]);
    if (!(std::abs(pushed.sum - pulled.sum) <=
          1e-11 * row_.slack * (pushed.size + pulled.size) + 1e-14)) {
      return Fail(what, kEager,
                  "forward mode gives " + std::to_string(pushed.sum) + " and reverse mode " +
                      std::to_string(pulled.sum));
    }
    return AgreesEagerlyAndTraced(what, jvp, arguments, forward.results);
  }

  Arrays ResultsAfterStep(const Model& model, Arrays inputs, int i, const Array& direction,
                          double step) {
    for (size_t k = 0; k < direction.values.size(); ++k) {
      inputs[i].values[k] += step * direction.values[k];
    }
    return Evaluate(eager_, kEager, model, inputs).results;
  }

  // Compares the slope of sum(model * seeds) along a random direction of each input with central
  // differences, and then every mode with the eager one.
  bool MatchesDifferences(const std::string& what, const Model& model, const Arrays& inputs,
                          const Arrays& seeds) {
    constexpr double kStep = 1e-6;
    const Model gradient = GradientOf(model, inputs.size());
    const Arrays arguments = Joined(inputs, seeds);
    const Outcome outcome = Evaluate(eager_, kEager, gradient, arguments);
    if (outcome.code != UG_OK) return Fail(what, kEager, outcome.message);

    const Arrays directions = WeightsFor(inputs, 300);
    for (size_t i = 0; i < inputs.size(); ++i) {
      if (!directions[i].present() || row_.IsFixed(i)) continue;
      if (outcome.results[i].shape != inputs[i].shape) return Fail(what, kEager, "wrong shape");
      double slope = 0;
      double squares = 0;
      for (size_t k = 0; k < directions[i].values.size(); ++k) {
        const double term = outcome.results[i].values[k] * directions[i].values[k];
        slope += term;
        squares += term * term;
      }
      const Arrays above = ResultsAfterStep(model, inputs, i, directions[i], kStep);
      const Arrays below = ResultsAfterStep(model, inputs, i, directions[i], -kStep);
      double estimate = 0;
      for (size_t j = 0; j < seeds.size(); ++j) {
        for (size_t k = 0; k < seeds[j].values.size(); ++k) {
          const double rise = above.at(j).values.at(k) - below.at(j).values.at(k);
          estimate += seeds[j].values[k] * rise / (2 * kStep);
        }
      }
      if (std::abs(slope - estimate) <= 1e-6 * row_.slack * (1 + std::sqrt(squares))) continue;
      return Fail(what, kEager,
                  "along input " + std::to_string(i) + " the tape gives " + std::to_string(slope) +
                      " and finite differences " + std::to_string(estimate));
    }
    return Agrees(what, gradient, arguments, outcome.results);
  }

  UG_Context* const eager_;
  const Row& row_;
  const Model model_;
  const Arrays inputs_;
  const bool float32_too_;
};

// The registry's ops, but for those that no row can express.
std::set<std::string> OpsThatNeedRows() {
  const std::set<std::string> covered_elsewhere = {
      "Const", "Placeholder",
      "EmptyTensorList",  // Made by the tracer, or tested in control_flow_test.cc.
  };
  std::set<std::string> ops;
  for (int i = 0; i < UG_NumOps(); ++i) {
    const UG_OpInfo* info = UG_GetOpInfo(i);
    const std::string name = UG_OpInfoName(info);
    bool holds_function = false;  // Calls, loops and branches, which tests/core/graph covers.
    for (int j = 0; j < UG_OpInfoNumAttrs(info); ++j) {
      holds_function |= UG_OpInfoAttrKind(info, j) == UG_ATTR_FUNCTION;
    }
    if (holds_function || name.starts_with('_') || name.starts_with("TensorList")) continue;
    if (!covered_elsewhere.contains(name)) ops.insert(name);
  }
  return ops;
}

class OpTable : public ApiTest, public testing::WithParamInterface<std::string> {};

TEST_P(OpTable, RowsHold) {
  bool has_values = false;
  bool has_gradient = false;
  for (const Row& row : Rows::All()) {
    if (row.op != GetParam()) continue;
    RowCheck(eager, row).Run();
    if (!row.reference) continue;
    has_values = true;
    has_gradient = has_gradient || (row.differences && HasFloat64(InputsOf(row)));
  }
  ASSERT_TRUE(has_values) << GetParam() << " has no row that checks its values";
  EXPECT_TRUE(has_gradient || !IsDifferentiable(GetParam()))
      << GetParam() << " has no row that checks its gradient by finite differences";
}

INSTANTIATE_TEST_SUITE_P(, OpTable, testing::ValuesIn(OpsThatNeedRows()),
                         [](const auto& op) { return op.param; });

TEST(OpTableRows, NameRegisteredOps) {
  const std::set<std::string> ops = OpsThatNeedRows();
  for (const Row& row : Rows::All()) {
    if (!ops.contains(row.op)) ADD_FAILURE_AT(row.file, row.line) << row.op << " is never run";
  }
}

}  // namespace
}  // namespace ug::test
