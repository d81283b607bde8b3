// ops.jsonl: one call of one op, with its results and gradients of two orders, or an error.

#include <algorithm>

#include "tests/conformance/case.h"
#include "tests/conformance/json.h"

namespace ug::conformance {
namespace {

using harness::Arrays;
using harness::Evaluate;
using harness::GradientOf;

bool HasFloat32(const Arrays& arrays) {
  return std::ranges::count(arrays, UG_FLOAT32, &harness::Array::dtype) > 0;
}

std::string Check(const Json& json, UG_Context* eager, const harness::Mode& mode) {
  const std::string op = json.at("op");
  harness::Model model = harness::OpModel(op, ParseAttributes(json));
  Arrays inputs = ParseArrays(json, "inputs");
  const harness::Outcome outcome = Evaluate(eager, mode, model, inputs);
  if (json.contains("error")) {
    if (outcome.code == UG_OK) return "succeeded, but must fail";
    return outcome.code == UG_INVALID_ARGUMENT ? "" : "not INVALID_ARGUMENT: " + outcome.message;
  }

  const Arrays outputs = ParseArrays(json, "outputs");
  const bool single = HasFloat32(inputs) || HasFloat32(outputs);
  const double precise = op == "Digamma" || op == "Lgamma" ? 1e-6 : 1e-9;
  std::string fault = Compare("output", outcome, outputs, HasFloat32(outputs) ? 1e-5 : precise);

  // Each order differentiates the model of the one before, with one more set of seeds.
  for (const auto& [seeds, answers] :
       {std::pair("seeds", "gradients"), std::pair("directions", "second_gradients")}) {
    if (!fault.empty() || !json.contains(seeds)) break;
    model = GradientOf(model, static_cast<int>(inputs.size()));
    std::ranges::copy(ParseArrays(json, seeds), std::back_inserter(inputs));
    fault = Compare(answers, Evaluate(eager, mode, model, inputs), ParseArrays(json, answers),
                    single ? 1e-4 : precise);
  }
  return fault;
}

}  // namespace

void AddOpCases(const std::string& folder, std::vector<Case>& cases) {
  for (const Json& json : ReadJsonLines(folder + "/ops.jsonl")) {
    cases.push_back({json.at("id"), json.at("op"), [json](UG_Context* eager) {
                       return InEachMode(ParseArrays(json, "inputs"), [&](const auto& mode) {
                         return Check(json, eager, mode);
                       });
                     }});
  }
}

}  // namespace ug::conformance
