// edge_cases.jsonl: a small program, with its value and the gradient and Hessian of that value's
// sum.

#include <map>

#include "tests/conformance/case.h"
#include "tests/conformance/json.h"
#include "unigrad/control_flow.h"

namespace ug::conformance {
namespace {

using harness::Array;
using harness::Arrays;
using harness::Evaluate;
using harness::GradientOf;
using harness::Tensors;
using Names = std::map<std::string, UG_Tensor*>;

Tensors Look(const Names& names, const Json& wanted) {
  Tensors tensors;
  for (const Json& name : wanted) tensors.push_back(names.at(name));
  return tensors;
}

// `keys` is a name or a list of names. After a failure there are too few tensors.
void Bind(const Json& keys, const Tensors& tensors, Names& names) {
  size_t i = 0;
  for (const Json& key : keys) {
    names[key] = i < tensors.size() ? tensors[i] : nullptr;
    ++i;
  }
}

Tensors RunStep(UG_Context* ctx, const Json& step, const Names& names, UG_Status* status);

// Returns the tensors that `results` names.
Tensors RunChain(UG_Context* ctx, const Json& chain, Names names, const Json& results,
                 UG_Status* status) {
  for (const Json& step : chain) Bind(step.at("out"), RunStep(ctx, step, names, status), names);
  return Look(names, results);
}

Tensors RunStep(UG_Context* ctx, const Json& step, const Names& names, UG_Status* status) {
  const Tensors inputs = Look(names, step.at("in"));
  // A nested chain sees the outer names, and unless told otherwise returns its last step's results.
  const auto function = [&](const char* key, const char* results_key = nullptr) {
    const Json& chain = step.at(key);
    const Json& results = results_key != nullptr ? step.at(results_key) : chain.back().at("out");
    const harness::Model model = [&](UG_Context* inner, const Tensors& variables, UG_Status* s) {
      Names visible = names;
      if (step.contains("vars")) Bind(step["vars"], variables, visible);
      return RunChain(inner, chain, visible, results, s);
    };
    return harness::NewFunction(key, static_cast<int>(results.size()), model, status);
  };

  Tensors outputs(step.at("out").size());
  if (step.at("op") == "While") {
    outputs.resize(inputs.size());
    UG_While(ctx, function("cond").get(), function("body", "next").get(), inputs.data(),
             inputs.size(), outputs.data(), nullptr, status);
  } else if (step["op"] == "If") {
    UG_If(ctx, inputs.at(0), function("then").get(), function("else").get(), nullptr, 0,
          outputs.data(), outputs.size(), status);
  } else {
    outputs = harness::Execute(ctx, step["op"], ParseAttributes(step), inputs, status);
  }
  return outputs;
}

// Row by row, over the elements of the first `count` arguments of `gradient`.
std::string CheckHessian(const Json& json, UG_Context* eager, const harness::Mode& mode,
                         const harness::Model& gradient, const Arrays& arguments, size_t count) {
  const harness::Model second = GradientOf(gradient, static_cast<int>(arguments.size()));
  size_t row = 0;
  for (size_t i = 0; i < count; ++i) {
    for (size_t k = 0; k < arguments[i].values.size(); ++k, ++row) {
      Arrays seeded = arguments;
      seeded.resize(arguments.size() + i);
      seeded.push_back(harness::Filled(arguments[i].dtype, arguments[i].shape, 0));
      seeded.back().values[k] = 1;

      const Array entries = ParseNested(json["right_second"].at(row), UG_FLOAT64);
      Arrays expected(arguments.begin(), arguments.begin() + count);
      size_t column = 0;
      for (Array& part : expected) {
        for (double& value : part.values) value = entries.values.at(column++);
      }
      std::string fault = Compare("Hessian row " + std::to_string(row) + ", input",
                                  Evaluate(eager, mode, second, seeded), expected, json["rtol"]);
      if (!fault.empty()) return fault;
    }
  }
  return "";
}

std::string Check(const Json& json, UG_Context* eager, const harness::Mode& mode) {
  // The inputs that have a stated gradient come first.
  const Json& stated = json.at("right_gradient");
  Json keys = Json::array();
  for (const auto& item : stated.items()) keys.push_back(item.key());
  for (const auto& item : json.at("inputs").items()) {
    if (!stated.contains(item.key())) keys.push_back(item.key());
  }
  Arrays inputs;
  Arrays gradients;
  for (const std::string key : keys) {
    inputs.push_back(ParseArray(json["inputs"].at(key)));
    if (stated.contains(key)) gradients.push_back(ParseNested(stated[key], inputs.back().dtype));
  }

  const harness::Model model = [&](UG_Context* ctx, const Tensors& tensors, UG_Status* status) {
    Names names;
    Bind(keys, tensors, names);
    return RunChain(ctx, json.at("ops"), names, "y", status);
  };
  const double tolerance = json.at("rtol");
  const Array value = ParseNested(json.at("right_value"), inputs.at(0).dtype);
  std::string fault = Compare("value", Evaluate(eager, mode, model, inputs), {value}, tolerance);
  if (!fault.empty()) return fault;

  const harness::Model gradient = GradientOf(model, static_cast<int>(inputs.size()));
  inputs.push_back(harness::Filled(value.dtype, value.shape, 1));
  fault = Compare("gradient", Evaluate(eager, mode, gradient, inputs), gradients, tolerance);
  if (!fault.empty() || !json.contains("right_second")) return fault;
  return CheckHessian(json, eager, mode, gradient, inputs, gradients.size());
}

}  // namespace

void AddEdgeCases(const std::string& folder, std::vector<Case>& cases) {
  for (const Json& json : ReadJsonLines(folder + "/edge_cases.jsonl")) {
    cases.push_back({json.at("id"), "", [json](UG_Context* eager) {
                       Arrays inputs;
                       for (const Json& input : json.at("inputs"))
                         inputs.push_back(ParseArray(input));
                       return InEachMode(
                           inputs, [&](const auto& mode) { return Check(json, eager, mode); });
                     }});
  }
}

}  // namespace ug::conformance
