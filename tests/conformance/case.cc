#include "tests/conformance/case.h"

#include <algorithm>

#include "unigrad/function.h"

namespace ug::conformance {
namespace {

using harness::Mode;

std::vector<Mode> ModesOf(const std::string& tracing, const harness::Arrays& inputs) {
  if (tracing != "mlir") return {std::begin(harness::kModes), std::end(harness::kModes)};
  const Mode constant = {"mlir, constant indices", Mode::Way::kByHand, Mode::Hidden::kNothing,
                         true};
  if (std::ranges::all_of(inputs, &harness::Array::is_float)) return {constant};
  return {constant, {"mlir, variable indices", Mode::Way::kFunction}};
}

}  // namespace

std::string Compare(const std::string& what, const harness::Outcome& outcome,
                    const harness::Arrays& expected, double tolerance) {
  if (outcome.code != UG_OK) return what + ": " + outcome.message;
  if (outcome.results.size() < expected.size()) return what + ": too few results";
  for (size_t i = 0; i < expected.size(); ++i) {
    const harness::Array& result = outcome.results[i];
    if (!result.present() && !expected[i].present()) continue;
    const std::string difference =
        expected[i].present()
            ? Difference(result, expected[i], {tolerance, tolerance})
            : Difference(result, harness::Filled(result.dtype, result.shape, 0), {});
    if (!difference.empty())
      return (what + ' ').append(std::to_string(i)).append(": " + difference);
  }
  return "";
}

std::string InEachMode(const harness::Arrays& inputs,
                       const std::function<std::string(const harness::Mode&)>& check) {
  const std::string tracing = UG_GetTracingImplementation();
  for (const Mode& mode : ModesOf(tracing, inputs)) {
    // This reaches the functions that a case makes itself, such as the body of a loop.
    if (mode.way == Mode::Way::kEager) UG_SetTracingImplementation("eager", nullptr);
    const std::string fault = check(mode);
    UG_SetTracingImplementation(tracing.c_str(), nullptr);
    if (!fault.empty()) return mode.name + (": " + fault);
  }
  return "";
}

}  // namespace ug::conformance
