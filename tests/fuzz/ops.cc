// The targets that call ops: any program, and einsum against a plain sum. Results and gradients
// must agree between an eager run and a traced one.

#include <algorithm>
#include <cmath>
#include <map>

#include "tests/fuzz/seed_programs.h"
#include "tests/harness/modes.h"
#include "tests/support/program.h"
#include "unigrad/unigrad.h"

namespace ug::fuzz {
namespace {

using harness::Array;
using harness::Arrays;
using harness::Outcome;
using test::ParseProgram;
using test::Program;

// Other failures may differ between the modes, which use time and memory differently.
bool RanOut(const Outcome& outcome) {
  return outcome.code == UG_RESOURCE_EXHAUSTED || outcome.code == UG_DEADLINE_EXCEEDED;
}

// A compiled graph may round differently, which counts for little only among such numbers.
bool AreTame(const Arrays& arrays) {
  return std::ranges::all_of(arrays, [](const Array& array) {
    return std::ranges::all_of(array.values, [](double x) { return std::abs(x) < 1e3; });
  });
}

// Returns the eager outcome.
Outcome Compare(Trial& trial, const harness::Mode& mode, const harness::Model& model,
                const Arrays& inputs, bool by_value) {
  Outcome eager = Evaluate(trial.ctx(), harness::kEager, model, inputs);
  const Outcome traced = Evaluate(trial.ctx(), mode, model, inputs);
  const std::string where = std::string(mode.name) + ": ";
  if (eager.code == UG_INTERNAL) trial.Complain(eager.message);
  if (traced.code == UG_INTERNAL) trial.Complain(where + traced.message);
  if (eager.code != UG_OK || RanOut(traced)) return eager;
  if (traced.code != UG_OK) trial.Complain(where + "only the trace fails: " + traced.message);

  by_value = by_value && AreTame(inputs) && AreTame(eager.results);
  for (size_t i = 0; i < std::min(eager.results.size(), traced.results.size()); ++i) {
    Array expected = eager.results[i];
    if (!by_value) expected.values = traced.results[i].values;
    const std::string difference = Difference(traced.results[i], expected, {1e-3, 1e-3});
    if (!difference.empty())
      trial.Complain(std::string(where).append("a result ").append(difference));
  }
  return eager;
}

Outcome CompareWithGradients(Trial& trial, const std::string& text, const Program& program) {
  // One way of tracing for each input, which nearly any mutation changes.
  const size_t choice = std::hash<std::string>()(text) % (std::size(harness::kModes) - 1);
  const harness::Mode& mode = harness::kModes[1 + choice];
  // In a chain of calls, a step such as Floor makes much of one rounding.
  const bool by_value = program.calls.size() == 1;
  const harness::Model model = program.AsModel();
  Outcome outcome = Compare(trial, mode, model, program.inputs, by_value);
  if (outcome.code != UG_OK) return outcome;

  Arrays arguments = program.inputs;
  for (const Array& result : outcome.results) {
    arguments.push_back(result.is_float() ? harness::Filled(result.dtype, result.shape, 0.75)
                                          : Array());
  }
  Compare(trial, mode, harness::GradientOf(model, program.inputs.size()), arguments, by_value);
  return outcome;
}

std::string CheckOps(const std::string& input) {
  const std::optional<Program> program = ParseProgram(input);
  if (!program) return "";
  Trial trial;
  CompareWithGradients(trial, input, *program);
  return trial.complaint();
}

Texts OpsSeeds() {
  Texts seeds = ProgramsOfOpTable();
  for (const std::string& program : ProgramsOfFile("calls.txt")) seeds.push_back(program);
  return seeds;
}

// The axes of an einsum's inputs, and last of its output, as labels. The first ellipsis stands for
// the two labels "[]", and so does the output's; a second input's stands for "]" alone.
Texts AxesOf(const std::string& equation) {
  Texts terms(1);
  int ellipses = 0;
  bool in_output = false;
  for (size_t i = 0; i < equation.size(); ++i) {
    if (equation.compare(i, 3, "...") == 0) {
      terms.back() += ellipses == 0 ? (in_output ? "" : "[]") : (in_output ? "[]" : "]");
      ++ellipses;
      i += 2;
    } else if (equation[i] == ',' || equation[i] == '>') {
      in_output |= equation[i] == '>';
      terms.emplace_back();
    } else if (equation[i] != '-') {
      terms.back() += equation[i];
    }
  }
  return terms;
}

int64_t SizeOf(char label) { return label == 'z' ? 0 : 1 + static_cast<uint8_t>(label) % 3; }

harness::Sizes ShapeOf(const std::string& labels) {
  harness::Sizes shape;
  for (const char label : labels) shape.push_back(SizeOf(label));
  return shape;
}

// Nothing if it has too many terms.
std::optional<Array> PlainEinsum(const Texts& axes, const Arrays& inputs) {
  std::map<char, int64_t> indices;
  double terms = 1;
  for (const std::string& labels : axes) {
    for (const char label : labels) terms *= indices.emplace(label, 0).second ? SizeOf(label) : 1;
  }
  if (terms > 5000) return std::nullopt;
  const auto offset = [&](const std::string& labels) {
    int64_t flat = 0;
    for (const char label : labels) flat = flat * SizeOf(label) + indices[label];
    return flat;
  };
  Array sum = harness::Filled(UG_FLOAT64, ShapeOf(axes.back()), 0);
  for (int64_t term = 0; term < terms; ++term) {
    int64_t rest = term;
    for (auto& [label, index] : indices) {
      index = rest % SizeOf(label);
      rest /= SizeOf(label);
    }
    double product = 1;
    for (size_t i = 0; i < inputs.size(); ++i) product *= inputs[i].values[offset(axes[i])];
    sum.values[offset(axes.back())] += product;
  }
  return sum;
}

std::string CheckEinsum(const std::string& input) {
  const std::string equation = input.substr(0, input.find('\0'));
  const Texts axes = AxesOf(equation);
  std::string call = "Einsum";
  for (size_t i = 0; i + 1 < axes.size(); ++i) {
    call += " float64" + harness::ToString(ShapeOf(axes[i]));
  }
  std::optional<Program> program = ParseProgram(call);
  if (!program) return "";
  program->calls[0].attributes = {{"equation", equation}};

  Trial trial;
  const Outcome outcome = CompareWithGradients(trial, equation, *program);
  if (outcome.code != UG_OK) return trial.complaint();
  if (const std::optional<Array> expected = PlainEinsum(axes, program->inputs)) {
    trial.Complain(Difference(outcome.results.at(0), *expected, {1e-10, 1e-10}));
  }
  return trial.complaint();
}

Texts EinsumSeeds() {
  return {"ij,jk->ik", "...ij,...jk->...ik", "ii->",          "ii->i",       "i->ii",
          "abc->cab",  "bhqd,bhkd->bhqk",    "a...b,b->...",  "i,j->ij",     ",->",
          "az,zb->ab", "iij,jkk->ki",        "A1,1...->...A", "...,...->..."};
}

}  // namespace

const Target kOps{"ops", CheckOps, OpsSeeds};
const Target kEinsum{"einsum", CheckEinsum, EinsumSeeds};

}  // namespace ug::fuzz
