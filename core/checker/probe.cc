#include "core/checker/probe.h"

#include <algorithm>
#include <cmath>

#include "core/checker/pairs.h"
#include "core/context/complex.h"

namespace ug {
namespace {

double EpsilonOf(const TensorRef& tensor) {
  return InfoOf(tensor && IsFloat(tensor->dtype()) ? tensor->dtype() : DType::kFloat64).epsilon();
}

void Append(const Tensor& tensor, Doubles& values) {
  for (int64_t i = 0; i < tensor.size(); ++i) values.push_back(tensor.FloatAt(i));
}

// Whether the function has refused its inputs, as it may where a long step leaves its domain.
bool IsRefusal(const Status& status) {
  return absl::IsInvalidArgument(status) || absl::IsOutOfRange(status);
}

}  // namespace

Doubles ToDoubles(const Tensor& tensor) {
  Doubles values;
  Append(tensor, values);
  return values;
}

TensorRef FromDoubles(const TensorSpec& spec, absl::Span<const double> values) {
  TensorRef tensor = Tensor::New(spec.dtype, spec.shape);
  VisitDType<kFloats>(spec.dtype, [&]<typename T>(T /*type*/) {
    std::ranges::transform(values, tensor->mutable_data<T>(),
                           [](double x) { return static_cast<T>(x); });
  });
  return tensor;
}

StatusOr<Probe> Probe::At(Context& context, const Function& function, Inputs inputs) {
  Probe probe(context, function);
  for (Tensor* input : inputs) {
    if (input->trace() != nullptr) return EscapedTensor(function.name(), *input);
    UG_RETURN_IF_ERROR(BringToHost(probe.inputs_.emplace_back(input)));
    probe.epsilon_ = std::max(probe.epsilon_, EpsilonOf(probe.inputs_.back()));
  }
  UG_RETURN_IF_ERROR(function.Call(context, inputs, probe.outputs_));
  for (int i = 0; i < probe.outputs_.size(); ++i) {
    TensorRef& output = probe.outputs_[i];
    UG_RETURN_IF_ERROR(BringToHost(output));
    probe.complex_ = probe.complex_ || (output && IsComplex(output->dtype()));
    if (!output || !IsFloat(output->dtype())) continue;
    probe.float_outputs_.push_back(i);
    probe.epsilon_ = std::max(probe.epsilon_, EpsilonOf(output));
    Append(*output, probe.center_);
  }
  if (probe.float_outputs_.empty() && !probe.complex_) {
    return InvalidArgument(function.name(), ": no output is a float");
  }
  return probe;
}

StatusOr<Doubles> Probe::Evaluate(int input, const Doubles& values) const {
  const TensorRef moved = FromDoubles(inputs_[input]->spec(), values);
  TensorPointers arguments = Borrow(inputs_);
  arguments[input] = moved.get();
  Outputs outputs;
  UG_RETURN_IF_ERROR(function_->Call(*context_, arguments, outputs));
  Doubles elements;
  elements.reserve(center_.size());
  for (const int i : float_outputs_) {
    if (i < outputs.size() && outputs[i] && outputs[i]->spec() == outputs_[i]->spec()) {
      UG_RETURN_IF_ERROR(BringToHost(outputs[i]));
      Append(*outputs[i], elements);
    } else {  // There is nothing to take a difference with.
      elements.resize(elements.size() + outputs_[i]->size(), std::nan(""));
    }
  }
  return elements;
}

StatusOr<Samples> Probe::Sample(int input, const Doubles& direction, double magnitude,
                                const Doubles& steps) const {
  const Doubles point = ToDoubles(*inputs_[input]);
  const auto at = [&](double step) {
    Doubles moved = point;
    for (size_t k = 0; k < moved.size(); ++k) {
      if (direction[k] != 0) moved[k] += step * direction[k];
    }
    return Evaluate(input, moved);
  };
  Samples samples{magnitude};
  for (const double step : steps) {
    StatusOr<Doubles> up = at(step);
    StatusOr<Doubles> down = up.ok() ? at(-step) : up.status();
    if (IsRefusal(down.status()) && samples.steps.size() >= kNoiseSteps) break;
    UG_RETURN_IF_ERROR(down.status());
    samples.steps.push_back({step, *std::move(up), *std::move(down)});
  }
  return samples;
}

StatusOr<Samples> Probe::AlongElement(int input, int64_t element) const {
  const Tensor& x = *inputs_[input];
  const double magnitude = std::abs(x.FloatAt(element));
  if (!std::isfinite(magnitude)) return Samples{magnitude};
  // The steps that are really taken once x + step is rounded. Then x - step is exact too.
  Doubles steps;
  for (const double step : StepLadder(magnitude, epsilon_)) {
    const double far = RoundTo(x.dtype(), magnitude + step);
    if (std::isfinite(far) && far - magnitude > (steps.empty() ? 0 : steps.back())) {
      steps.push_back(far - magnitude);
    }
  }
  Doubles direction(x.size());
  direction[element] = 1;
  return Sample(input, direction, magnitude, steps);
}

StatusOr<Samples> Probe::AlongDirection(int input, const Doubles& direction) const {
  double largest = 0;
  for (const double component : direction) largest = std::max(largest, std::abs(component));
  // The ladder of the largest element, in multiples of its component.
  Doubles steps = StepLadder(largest, epsilon_);
  for (double& step : steps) step /= largest > 0 ? largest : 1;
  return Sample(input, direction, 1, steps);
}

Section Probe::SectionOf(const Samples& samples, size_t i) const {
  Section section{center_[i], samples.magnitude, epsilon_};
  for (const Samples::Difference& step : samples.steps) {
    section.rungs.push_back({step.length, step.up[i], step.down[i]});
  }
  return section;
}

Section Probe::SectionOf(const Samples& samples, const Doubles& weights) const {
  const auto weigh = [&](const Doubles& values) {
    double sum = 0;
    for (size_t i = 0; i < values.size(); ++i) {
      if (weights[i] != 0) sum += weights[i] * values[i];
    }
    return sum;
  };
  Section section{weigh(center_), samples.magnitude, epsilon_};
  for (const Samples::Difference& step : samples.steps) {
    section.rungs.push_back({step.length, weigh(step.up), weigh(step.down)});
  }
  return section;
}

StatusOr<TensorRef> NumericalGradient(Context& context, const Function& function, Inputs inputs,
                                      int input) {
  if (input < 0 || input >= inputs.size()) {
    return InvalidArgument("NumericalGradient: input_index is ", input, ", outside [0, ",
                           inputs.size(), ")");
  }
  if (!(kFloats - kNarrow).contains(PartOf(inputs[input]->dtype()))) {
    return InvalidArgument("NumericalGradient: input ", input, " is ", inputs[input]->dtype(),
                           ", not float32 or float64, or complex");
  }
  UG_ASSIGN_OR_RETURN(const Probe probe, Probe::At(context, function, inputs));
  if (probe.complex() || IsComplex(inputs[input]->dtype())) {
    Outputs pairs;
    UG_RETURN_IF_ERROR(AsPairs(context, inputs, pairs));
    const Ref<Function> real = OverPairs(function, inputs, ComplexOutputs::kAsRealParts);
    UG_ASSIGN_OR_RETURN(TensorRef slopes, NumericalGradient(context, *real, Borrow(pairs), input));
    Emitter e(context);
    if (IsComplex(inputs[input]->dtype())) slopes = Conjugate(FromPairs({e, slopes})).ref();
    UG_RETURN_IF_ERROR(e.status());
    return slopes;
  }
  Doubles gradient(inputs[input]->size());
  for (int64_t k = 0; k < gradient.size(); ++k) {
    UG_ASSIGN_OR_RETURN(const Samples samples, probe.AlongElement(input, k));
    // Summing slopes, not values, lets each output have its own step.
    for (size_t i = 0; i < probe.center().size(); ++i) {
      gradient[k] += EstimateSlope(probe.SectionOf(samples, i)).value;
    }
  }
  return FromDoubles(inputs[input]->spec(), gradient);
}

}  // namespace ug
