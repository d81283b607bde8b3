#include "core/checker/checker.h"

#include <algorithm>
#include <cmath>
#include <random>

#include "core/checker/pairs.h"
#include "core/checker/probe.h"
#include "core/context/narrow.h"
#include "core/transforms/derivatives.h"

namespace ug {
namespace {

// Past this many input or output elements, the automatic method takes projections.
constexpr size_t kMostForFullJacobian = 256;
// The units in the last place that a backward pass may lose.
constexpr double kRoundingUnits = 16;
// A derivative that the tape and the differences both put below this is zero to them.
constexpr double kNegligibleSlope = 1e-9;
// How far a point is moved to get it off a kink, as a share of each element.
constexpr double kNudge = 1e-3;

struct Range {
  size_t begin;
  size_t end;

  size_t size() const { return end - begin; }
};

Doubles Restrict(const Doubles& values, Range range) {
  Doubles part(values.size());
  std::copy_n(values.data() + range.begin, range.size(), part.data() + range.begin);
  return part;
}

double LargestFinite(const Doubles& values) {
  double largest = 0;
  for (const double value : values) {
    if (std::isfinite(value)) largest = std::max(largest, std::abs(value));
  }
  return largest;
}

// What the check of one order hands to the next.
struct Stage {
  int order = 1;
  Differentiand f;
  Outputs point;
  std::vector<int> labels;    // The number by which the report knows each output.
  double largest_output = 0;  // Of the orders before.
};

// A comparison of one weighted sum of derivatives.
struct Projection {
  Finding finding;
  // The difference, in multiples of what rounding can explain. A fault in one term of many can be
  // far above that, and yet within the tolerance for the sum.
  double surplus = 0;
};

// The first-order check of one function at one point.
class Checker {
 public:
  Checker(Context& context, const Stage& stage, Probe probe, const CheckOptions& options)
      : context_(context),
        stage_(stage),
        arguments_(stage.f.arguments),
        probe_(std::move(probe)),
        largest_output_(std::max(stage.largest_output, LargestFinite(probe_.center()))),
        vjp_(VjpOf(stage.f, probe_.float_outputs())),
        order_(stage.order),
        labels_(stage.labels),
        options_(options),
        random_(options.seed + stage.order) {}

  Status Run(CheckReport& report) {
    size_t num_inputs = 0;
    for (const int input : arguments_) num_inputs += probe_.inputs()[input]->size();
    if (num_inputs == 0 || num_outputs() == 0) return OkStatus();
    const bool full = options_.method == CheckOptions::Method::kAutomatic
                          ? std::max(num_inputs, num_outputs()) <= kMostForFullJacobian
                          : options_.method == CheckOptions::Method::kFullJacobian;
    for (int a = 0; a < arguments_.size(); ++a) {
      if (argument(a).size() == 0) continue;
      UG_RETURN_IF_ERROR(full ? CheckJacobian(a, report) : CheckByProjections(a, report));
    }
    return OkStatus();
  }

  bool single() const { return probe_.epsilon() > std::numeric_limits<double>::epsilon(); }

  // The function (inputs, seeds) -> gradients, by the arguments and by the seeds.
  Stage Next() {
    Stage next{order_ + 1,
               {vjp_, arguments_},
               WithSeeds(RandomWeights(num_outputs())),
               arguments_,
               largest_output_};
    for (size_t i = probe_.inputs().size(); i < next.point.size(); ++i) {
      next.f.arguments.push_back(static_cast<int>(i));
    }
    return next;
  }

 private:
  size_t num_outputs() const { return probe_.center().size(); }
  const Tensor& argument(int a) const { return *probe_.inputs()[arguments_[a]]; }

  // Of either sign, and far enough from zero for every element to count.
  Doubles RandomWeights(size_t count) {
    Doubles weights(count);
    for (double& weight : weights) {
      const uint64_t bits = random_();
      weight = (1 + static_cast<double>(bits >> 44) * 0x1p-20) * ((bits & 1) != 0 ? 0.5 : -0.5);
    }
    return weights;
  }

  // Each element moves in proportion to its size, so that none changes sign at short steps.
  Doubles RandomDirection(int a) {
    const Doubles point = ToDoubles(argument(a));
    const double largest = LargestFinite(point);
    Doubles direction = RandomWeights(point.size());
    for (size_t k = 0; k < point.size(); ++k) {
      const double size = point[k] != 0 ? std::abs(point[k]) : largest > 0 ? largest / 4 : 1;
      direction[k] *= std::isfinite(size) ? size : 0;
    }
    return direction;
  }

  Outputs WithSeeds(absl::Span<const double> weights) const {
    Outputs inputs = probe_.inputs();
    for (const int i : probe_.float_outputs()) {
      const Tensor& output = *probe_.outputs()[i];
      inputs.push_back(FromDoubles(output.spec(), weights.first(output.size())));
      weights.remove_prefix(output.size());
    }
    return inputs;
  }

  // The tape's gradient of the weighted sum of the outputs, for argument `a`.
  StatusOr<Doubles> TapeGradient(int a, const Doubles& weights) const {
    Outputs gradients;
    UG_RETURN_IF_ERROR(vjp_->Call(context_, Borrow(WithSeeds(weights)), gradients));
    if (gradients[a]->spec() != argument(a).spec()) {
      return InvalidArgument("CheckGradients: the gradient of input ", arguments_[a], " is ",
                             gradients[a]->spec(), ", but the input is ", argument(a).spec());
    }
    UG_RETURN_IF_ERROR(BringToHost(gradients[a]));
    return ToDoubles(*gradients[a]);
  }

  StatusOr<Doubles> TapeRow(int a, size_t output) const {
    Doubles weights(num_outputs());
    weights[output] = 1;
    return TapeGradient(a, weights);
  }

  // The tape rounds too: a small derivative may be a difference of terms as large as `scale`.
  double RoundingAt(double scale) const { return kRoundingUnits * probe_.epsilon() * scale; }

  Standard StandardAt(double scale) const {
    const Tolerance tolerance =
        options_.tolerance.value_or(single() ? kSingleTolerance : kDoubleTolerance);
    const double negligible =
        std::max({kNegligibleSlope, tolerance.absolute,
                  std::max(tolerance.relative, kDoubleTolerance.relative) * std::min(scale, 1.0)});
    return {tolerance, negligible, scale, RoundingAt(scale)};
  }

  Finding Locate(Finding finding, int a, int64_t element, std::optional<size_t> output) const {
    finding.order = order_;
    finding.input = {arguments_[a], element};
    if (!output) return finding;
    if (std::isnan(probe_.center()[*output])) finding.outcome = Outcome::kNan;
    auto rest = static_cast<int64_t>(*output);
    for (const int i : probe_.float_outputs()) {
      finding.output = {labels_[i], rest};
      rest -= probe_.outputs()[i]->size();
      if (rest < 0) break;
    }
    return finding;
  }

  static Finding Compare(double analytic, const Slope& numerical, const Standard& standard,
                         absl::FunctionRef<Section()> section) {
    const Finding finding = Judge(analytic, numerical, standard);
    if (finding.outcome != Outcome::kMismatch) return finding;
    std::vector<Slope> rivals;
    EstimateSlope(section(), &rivals);
    return Appeal(finding, rivals, standard);
  }

  Finding CompareElement(double analytic, double scale, const Samples& samples, size_t i) const {
    const auto section = [&] { return probe_.SectionOf(samples, i); };
    Slope slope = EstimateSlope(section());
    // Beside outputs of ordinary size, a tiny derivative may be what is left of their rounding.
    slope.doubt += kRoundingUnits * probe_.epsilon() * std::min(largest_output_, 1.0) /
                   std::max(samples.magnitude, 1.0);
    return Compare(analytic, slope, StandardAt(scale), section);
  }

  Status CheckJacobian(int a, CheckReport& report) const {
    std::vector<Doubles> rows;
    Doubles scales;
    for (size_t i = 0; i < num_outputs(); ++i) {
      UG_ASSIGN_OR_RETURN(rows.emplace_back(), TapeRow(a, i));
      scales.push_back(LargestFinite(rows.back()));
    }
    for (int64_t k = 0; k < argument(a).size(); ++k) {
      UG_ASSIGN_OR_RETURN(const Samples samples, probe_.AlongElement(arguments_[a], k));
      for (size_t i = 0; i < num_outputs(); ++i) {
        report.Add(Locate(CompareElement(rows[i][k], scales[i], samples, i), a, k, i));
      }
    }
    return OkStatus();
  }

  // Compares weights . Jacobian . direction. An output that has no slope along the direction would
  // spoil the sum, so it is left out, and goes to `left_out` if that is given.
  StatusOr<Projection> Project(int a, const Samples& samples, const Doubles& direction,
                               Doubles weights, CheckReport* left_out = nullptr) const {
    Slope sum{0, 0};
    double scale = 0;
    for (size_t i = 0; i < weights.size(); ++i) {
      if (weights[i] == 0) continue;
      Slope slope = EstimateSlope(probe_.SectionOf(samples, i));
      // Among very many units some kink is always near, but it bends the output very little.
      if (slope.bend <= kSingleTolerance.relative * std::abs(slope.value)) {
        slope.error += std::exchange(slope.bend, 0);
      }
      if (std::isnan(slope.value) || slope.bend > 0) {
        const Outcome outcome = slope.bend > 0 ? Outcome::kKink : Outcome::kInconclusive;
        if (left_out != nullptr) left_out->Add(Locate({outcome, std::nan(""), slope, 0}, a, -1, i));
        weights[i] = 0;
        continue;
      }
      // Terms of random sign add in squares.
      sum.value += weights[i] * slope.value;
      sum.error = std::hypot(sum.error, 2 * weights[i] * slope.error);
      sum.doubt = std::hypot(sum.doubt, weights[i] * slope.doubt);
      scale = std::hypot(scale, weights[i] * slope.value);
    }
    UG_ASSIGN_OR_RETURN(const Doubles gradient, TapeGradient(a, weights));
    double analytic = 0;
    for (size_t k = 0; k < gradient.size(); ++k) {
      if (direction[k] == 0) continue;
      analytic += gradient[k] * direction[k];
      if (std::isfinite(gradient[k])) scale = std::hypot(scale, gradient[k] * direction[k]);
    }
    const auto section = [&] { return probe_.SectionOf(samples, weights); };
    Standard standard = StandardAt(scale);
    // The sum may be small by chance, so it is the size of its terms that has to be resolved.
    standard.negligible = std::max(standard.negligible, kResolution * scale);
    Finding finding = Locate(Compare(analytic, sum, standard, section), a, -1, std::nullopt);
    finding.resolved = false;
    const double difference = std::abs(analytic - sum.value);
    return Projection{finding, difference > 0 ? difference / (sum.error + RoundingAt(scale)) : 0};
  }

  // Halves [0, count) down to one index, always into the half whose finding is worse.
  static StatusOr<size_t> Bisect(size_t count,
                                 absl::FunctionRef<StatusOr<Projection>(Range)> check) {
    Range range{0, count};
    while (range.size() > 1) {
      const Range low{range.begin, range.begin + range.size() / 2};
      const Range high{low.end, range.end};
      UG_ASSIGN_OR_RETURN(const Projection in_low, check(low));
      UG_ASSIGN_OR_RETURN(const Projection in_high, check(high));
      const bool differs =
          std::max(in_low.finding.outcome, in_high.finding.outcome) == Outcome::kMismatch;
      const bool worse =
          differs ? in_high.finding.WorseThan(in_low.finding) : in_high.surplus > in_low.surplus;
      range = worse ? high : low;
    }
    return range.begin;
  }

  // The element of the Jacobian that is most to blame for a projection's difference.
  StatusOr<Finding> Blame(int a, const Doubles& direction, const Doubles& weights) const {
    const auto by_input = [&](Range range) -> StatusOr<Projection> {
      const Doubles part = Restrict(direction, range);
      UG_ASSIGN_OR_RETURN(const Samples samples, probe_.AlongDirection(arguments_[a], part));
      return Project(a, samples, part, weights);
    };
    UG_ASSIGN_OR_RETURN(const size_t k, Bisect(direction.size(), by_input));
    const auto element = static_cast<int64_t>(k);
    UG_ASSIGN_OR_RETURN(const Samples samples, probe_.AlongElement(arguments_[a], element));
    Doubles unit(direction.size());
    unit[k] = 1;
    const auto by_output = [&](Range range) {
      return Project(a, samples, unit, Restrict(weights, range));
    };
    UG_ASSIGN_OR_RETURN(const size_t i, Bisect(weights.size(), by_output));
    UG_ASSIGN_OR_RETURN(const Doubles row, TapeRow(a, i));
    return Locate(CompareElement(row[k], LargestFinite(row), samples, i), a, element, i);
  }

  enum class Place { kGiven, kNearby };

  Status CheckProjections(int a, Place place, CheckReport& report) {
    for (int p = 0; p < options_.projections; ++p) {
      const Doubles direction = RandomDirection(a);
      const Doubles weights = RandomWeights(num_outputs());
      UG_ASSIGN_OR_RETURN(const Samples samples, probe_.AlongDirection(arguments_[a], direction));
      const int64_t kinks = report.count(Outcome::kKink);
      UG_ASSIGN_OR_RETURN(Projection sum, Project(a, samples, direction, weights, &report));
      if (sum.finding.outcome == Outcome::kMismatch || sum.surplus > 1) {
        UG_ASSIGN_OR_RETURN(const Finding element, Blame(a, direction, weights));
        if (element.outcome == Outcome::kMismatch) {
          sum.finding = element;
        } else if (place == Place::kGiven && report.count(Outcome::kKink) > kinks) {
          // Kinks that cancel along a direction go unseen, and spoil the sum. Nearby will tell.
          sum.finding.outcome = Outcome::kKink;
        }
      }
      report.Add(sum.finding);
      if (sum.finding.outcome == Outcome::kMismatch) break;
    }
    return OkStatus();
  }

  // A kink in one element of the input keeps a whole output out of the projections, and that may be
  // the only one. So they are taken again nearby, where there should be no kink.
  Status CheckByProjections(int a, CheckReport& report) {
    const int64_t kinks = report.count(Outcome::kKink);
    UG_RETURN_IF_ERROR(CheckProjections(a, Place::kGiven, report));
    if (report.count(Outcome::kKink) == kinks || report.found_fault()) return OkStatus();

    Doubles moved = ToDoubles(argument(a));
    const Doubles direction = RandomDirection(a);
    for (size_t k = 0; k < moved.size(); ++k) moved[k] += kNudge * direction[k];
    Outputs point = probe_.inputs();
    point[arguments_[a]] = FromDoubles(argument(a).spec(), moved);
    UG_ASSIGN_OR_RETURN(Probe probe, Probe::At(context_, *stage_.f.function, Borrow(point)));
    CheckReport nearby;
    UG_RETURN_IF_ERROR(Checker(context_, stage_, std::move(probe), options_)
                           .CheckProjections(a, Place::kNearby, nearby));
    // An output that has a kink along fewer than all the directions has been compared.
    if (nearby.worst.outcome == Outcome::kKink &&
        nearby.count(Outcome::kKink) >= options_.projections) {
      nearby.worst.outcome = Outcome::kInconclusive;
    }
    if (nearby.passed()) return OkStatus();
    report.Add(nearby.worst);
    report.remark = "That is just beside the given point, which is at a kink";
    return OkStatus();
  }

  Context& context_;
  const Stage& stage_;
  const std::vector<int> arguments_;
  const Probe probe_;
  const double largest_output_;
  const Ref<const Function> vjp_;
  const int order_;
  const std::vector<int> labels_;
  const CheckOptions& options_;
  std::mt19937_64 random_;
};

StatusOr<std::vector<int>> CheckedInputs(Inputs inputs, const std::vector<int>& skipped) {
  for (const int i : skipped) {
    if (i < inputs.size()) continue;
    return InvalidArgument("CheckGradients: input ", i, " is to be skipped, but there are only ",
                           inputs.size());
  }
  std::vector<int> checked;
  for (int i = 0; i < inputs.size(); ++i) {
    if (IsFloat(inputs[i]->dtype()) && std::ranges::count(skipped, i) == 0) checked.push_back(i);
  }
  if (checked.empty()) return InvalidArgument("CheckGradients: there is no float input to check");
  return checked;
}

}  // namespace

StatusOr<CheckReport> CheckAsGiven(Context& context, const Function& function, Inputs inputs,
                                   const CheckOptions& options) {
  const auto check_pairs = [&]() -> StatusOr<CheckReport> {
    Outputs pairs;
    UG_RETURN_IF_ERROR(AsPairs(context, inputs, pairs));
    return CheckAsGiven(context, *OverPairs(function, inputs, ComplexOutputs::kAsPairs),
                        Borrow(pairs), options);
  };
  if (HasAny(inputs, kComplexes)) return check_pairs();
  Stage stage{.f = {Ref<const Function>(&function)},
              .point = Outputs(inputs.begin(), inputs.end())};
  UG_ASSIGN_OR_RETURN(stage.f.arguments, CheckedInputs(inputs, options.skipped));

  CheckReport report;
  // Second derivatives of a wrong gradient would only hide the first fault.
  while (stage.order <= options.order && report.passed()) {
    UG_ASSIGN_OR_RETURN(Probe probe, Probe::At(context, *stage.f.function, Borrow(stage.point)));
    if (probe.complex()) return check_pairs();
    for (size_t i = stage.labels.size(); i < probe.outputs().size(); ++i) {
      stage.labels.push_back(static_cast<int>(i));
    }
    report.narrow = probe.epsilon() > InfoOf(DType::kFloat32).epsilon();
    if (report.narrow) break;
    Checker checker(context, stage, std::move(probe), options);
    report.single = report.single || checker.single();
    UG_RETURN_IF_ERROR(checker.Run(report));
    stage = checker.Next();
  }
  return report;
}

}  // namespace ug
