// Runs a function at points near a given one. Its float outputs are read as one vector of doubles.

#ifndef UNIGRAD_CORE_CHECKER_PROBE_H_
#define UNIGRAD_CORE_CHECKER_PROBE_H_

#include <vector>

#include "core/checker/slope.h"
#include "core/function/function.h"

namespace ug {

using Doubles = std::vector<double>;

// The elements of a concrete float tensor, and a tensor of `spec` with those elements rounded.
Doubles ToDoubles(const Tensor& tensor);
TensorRef FromDoubles(const TensorSpec& spec, absl::Span<const double> values);

// The outputs along one line through the point.
struct Samples {
  struct Difference {
    double length;
    Doubles up;
    Doubles down;
  };

  double magnitude;  // Of the variable along the line.
  std::vector<Difference> steps;
};

class Probe {
 public:
  // `context` is eager. It and `function` outlive the probe.
  static StatusOr<Probe> At(Context& context, const Function& function, Inputs inputs);

  const Outputs& inputs() const { return inputs_; }
  const Outputs& outputs() const { return outputs_; }
  // The positions of the outputs that are floats, and their elements at the point.
  const std::vector<int>& float_outputs() const { return float_outputs_; }
  const Doubles& center() const { return center_; }
  // Whether an output is complex, and so is not among those: see pairs.h.
  bool complex() const { return complex_; }
  // The precision of the coarsest float among the inputs and outputs.
  double epsilon() const { return epsilon_; }

  // Moves one element of an input, or the whole input by multiples of `direction`, which is about
  // as large as the input in each element.
  StatusOr<Samples> AlongElement(int input, int64_t element) const;
  StatusOr<Samples> AlongDirection(int input, const Doubles& direction) const;

  // What the samples hold for element `i` of the outputs, or for their weighted sum.
  Section SectionOf(const Samples& samples, size_t i) const;
  Section SectionOf(const Samples& samples, const Doubles& weights) const;

 private:
  Probe(Context& context, const Function& function) : context_(&context), function_(&function) {}

  StatusOr<Doubles> Evaluate(int input, const Doubles& values) const;
  StatusOr<Samples> Sample(int input, const Doubles& direction, double magnitude,
                           const Doubles& steps) const;

  Context* context_;
  const Function* function_;
  Outputs inputs_;
  Outputs outputs_;
  std::vector<int> float_outputs_;
  Doubles center_;
  double epsilon_ = 0;
  bool complex_ = false;
};

// The gradient of the sum of the function's float outputs for one input, by central differences.
// Of a complex output the real part counts.
StatusOr<TensorRef> NumericalGradient(Context& context, const Function& function, Inputs inputs,
                                      int input);

}  // namespace ug

#endif  // UNIGRAD_CORE_CHECKER_PROBE_H_
