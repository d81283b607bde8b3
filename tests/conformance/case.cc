#include "tests/conformance/case.h"

#include "unigrad/function.h"

namespace ug::conformance {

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

std::string InEachMode(const std::function<std::string(const harness::Mode&)>& check) {
  for (const harness::Mode& mode : harness::kModes) {
    // This reaches the functions that a case makes itself, such as the body of a loop.
    const bool eager = mode.way == harness::Mode::Way::kEager;
    UG_SetTracingImplementation(eager ? "eager" : "graphdef", nullptr);
    if (const std::string fault = check(mode); !fault.empty()) return mode.name + (": " + fault);
  }
  return "";
}

}  // namespace ug::conformance
