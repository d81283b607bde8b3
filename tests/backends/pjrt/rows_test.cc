// Runs the rows of the op table as "mlir" functions, which must agree with the eager kernels on
// values, gradients and errors. Compiling is slow, so each op has one of its rows checked in one
// way, unless UNIGRAD_EVERY_ROW is set.

#include "tests/core/ops/rows.h"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <fstream>
#include <random>
#include <set>

#include "tests/harness/graphs.h"
#include "tests/harness/modes.h"
#include "tests/support/plugins.h"
#include "tests/support/stride.h"

namespace ug::test {
namespace {

using harness::Evaluate;
using harness::kEager;
using harness::Mode;
using harness::Outcome;

constexpr Mode kConstantIndices = {"constant indices", Mode::Way::kByHand, Mode::Hidden::kNothing,
                                   true};
constexpr Mode kVariableIndices = {"variable indices"};

// One way to check a row.
struct Trial {
  const Row* row;
  std::string what;
  Model model;
  Arrays inputs;
  const Mode* mode = &kConstantIndices;
};

Arrays InFloat32(Arrays arrays) {
  for (Array& array : arrays) array.dtype = array.dtype == UG_FLOAT64 ? UG_FLOAT32 : array.dtype;
  return arrays;
}

// XLA takes such a number for 0.
bool HasSubnormal(const Arrays& arrays) {
  return std::ranges::any_of(arrays, [](const Array& array) {
    const double least = array.dtype == UG_FLOAT64 ? 0x1p-1022 : 0x1p-126;
    return std::ranges::any_of(array.values,
                               [&](double x) { return x != 0 && std::abs(x) < least; });
  });
}

std::set<std::string> OpsWithRows() {
  std::set<std::string> ops;
  for (const Row& row : Rows::All()) ops.insert(row.op);
  return ops;
}

class Lowered : public ApiTest, public testing::WithParamInterface<std::string> {
 protected:
  ~Lowered() override { UG_SetTracingImplementation("graphdef", nullptr); }

  void AddTrials(const Row& row, std::vector<Trial>& trials) {
    const Model model = ModelOf(row);
    const Arrays inputs = InputsOf(row);
    std::vector<Trial> wide = {{&row, "values", model, inputs}};
    if (!std::ranges::all_of(inputs, &Array::is_float)) {
      wide.push_back({&row, "values", model, inputs, &kVariableIndices});
    }
    const Arrays results = Evaluate(eager, kEager, model, inputs).results;
    if ((row.differences || !row.stated_gradients.empty()) &&
        std::ranges::any_of(results, &Array::is_float)) {
      Trial& trial = wide.emplace_back(
          Trial{&row, "gradient", harness::GradientOf(model, inputs.size()), inputs});
      for (const Array& result : results) {
        trial.inputs.push_back(
            result.is_float() ? Draw(Drawn(result.dtype, result.shape, 1, 2), 100) : Array());
      }
    }
    const bool narrows =
        !row.as_written && std::ranges::count(inputs, UG_FLOAT64, &Array::dtype) > 0;
    for (const Trial& trial : wide) {
      trials.push_back(trial);
      if (narrows && trial.mode == &kConstantIndices) {
        trials.push_back({&row, trial.what + " in float32", trial.model, InFloat32(trial.inputs)});
      }
    }
    const UG_DataType other = kOtherDTypes[trials.size() % std::size(kOtherDTypes)];
    if (const Arrays narrow = InputsIn(other, row); !narrow.empty()) {
      trials.push_back({&row, std::string("values in ") + UG_DataTypeName(other), model, narrow});
    }
  }

  std::vector<Trial> Trials() {
    std::vector<Trial> trials;
    for (const Row& row : Rows::All()) {
      if (row.op == GetParam()) AddTrials(row, trials);
    }
    return trials;
  }

  static void Fail(const Trial& trial, const std::string& why) {
    std::string call;
    for (const Array& input : trial.inputs) {
      call += std::string(" ") + UG_DataTypeName(input.dtype) + harness::ToString(input.shape);
    }
    ADD_FAILURE_AT(trial.row->file, trial.row->line)
        << trial.row->op << call << ", " << trial.what << ", " << trial.mode->name << ": " << why;
  }

  void Check(const Trial& trial) {
    const Outcome expected = Evaluate(eager, kEager, trial.model, trial.inputs);
    if (HasSubnormal(trial.inputs)) return;
    const Outcome outcome = Evaluate(eager, *trial.mode, trial.model, trial.inputs);
    if (outcome.code != expected.code)
      return Fail(trial, outcome.message + " instead of " + expected.message);
    for (size_t i = 0; i < expected.results.size(); ++i) {
      const Array& result = expected.results[i];
      // What the op table allows a gradient, whose rounding goes with the size of its terms.
      double scale = 1;
      for (const double x : result.values)
        scale = std::isfinite(x) ? std::max(scale, std::abs(x)) : scale;
      const double bound = trial.row->slack * (result.dtype == UG_FLOAT64 ? 1e-11 : 1e-4);
      const double step = result.dtype == UG_FLOAT16    ? 0x1p-10
                          : result.dtype == UG_BFLOAT16 ? 0x1p-7
                                                        : 0;
      const std::string difference =
          Difference(outcome.results.at(i), result, {bound + step, bound * scale});
      if (!difference.empty()) return Fail(trial, "result " + std::to_string(i) + " " + difference);
    }
  }
};

TEST_P(Lowered, AgreesWithTheKernels) {
  if (!FindPjrtPlugin()) GTEST_SKIP() << "no PJRT plug-in";
  std::vector<Trial> trials = Trials();
  if (std::getenv("UNIGRAD_EVERY_ROW") == nullptr) {
    std::erase_if(trials, [](const Trial& trial) { return trial.row->error_code != UG_OK; });
    std::seed_seq seed(GetParam().begin(), GetParam().end());
    trials = {trials[std::mt19937(seed)() % trials.size()]};
  }
  UG_SetTracingImplementation("mlir", status);
  for (const Trial& trial : trials) Check(trial);
}

// The texts go to UNIGRAD_STABLEHLO_FOLDER, if that is set, for other compilers to try.
TEST_P(Lowered, IsExportedOrSaysWhyNot) {
  const char* folder = std::getenv("UNIGRAD_STABLEHLO_FOLDER");
  static int turn = 0;
  int count = 0;
  for (const Trial& trial : Trials()) {
    if (turn++ % kStride != 0 || Evaluate(eager, kEager, trial.model, trial.inputs).code != UG_OK)
      continue;
    Tensors parameters;
    for (const Array& input : trial.inputs) {
      if (IsParameter(*trial.mode, input)) parameters.push_back(Make(input));
    }
    UG_Function* function =
        Function(harness::kMaxOutputs, OfParameters(*trial.mode, trial.model, trial.inputs));
    const std::string text = harness::Contents(
        UG_ExportStableHlo(function, parameters.data(), parameters.size(), status));
    const std::string message = UG_GetMessage(status);
    UG_ResetStatus(status);
    const bool explained = message.find("runs on the host") != std::string::npos &&
                           message.find("no lowering") == std::string::npos;
    if (text.empty() && !explained) Fail(trial, message);
    if (!text.empty() && folder != nullptr) {
      std::ofstream(folder + ("/" + GetParam()) + "." + std::to_string(count++) + ".mlir") << text;
    }
  }
}

INSTANTIATE_TEST_SUITE_P(, Lowered, testing::ValuesIn(OpsWithRows()),
                         [](const auto& op) { return op.param; });

}  // namespace
}  // namespace ug::test
