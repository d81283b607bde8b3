// When and how a check is repeated in float64.

#include "core/checker/checker.h"
#include "core/checker/probe.h"
#include "core/checker/widening.h"
#include "core/context/narrow.h"

namespace ug {
namespace {

// Whether the run itself was stopped, whatever the function would have made of float64.
bool IsInterruption(const Status& status) {
  return absl::IsCancelled(status) || absl::IsDeadlineExceeded(status) ||
         absl::IsResourceExhausted(status) || absl::IsAborted(status);
}

StatusOr<CheckReport> CheckWidened(Context& context, const Function& function, Inputs inputs,
                                   CheckOptions options) {
  options.tolerance = options.tolerance.value_or(kSingleTolerance);
  std::vector<DType> dtypes;
  Outputs point(inputs.begin(), inputs.end());
  for (const TensorRef& x : point) dtypes.push_back(x->dtype());
  UG_RETURN_IF_ERROR(WidenAll(context, point));
  // For the gradient rules of custom ops, which may bring float32 constants of their own.
  const Ref<Context> widening = WithWidening(context);
  if (!function.traces()) {
    // The model may read its values, and so not be fit for tracing. It is traced only if it refuses
    // float64, as it will if it calls a graph of float32.
    StatusOr<CheckReport> report =
        CheckAsGiven(*widening, *WidenedCall(function), Borrow(point), options);
    if (report.ok() || absl::IsUnimplemented(report.status()) || IsInterruption(report.status())) {
      return report;
    }
  }
  return CheckAsGiven(*widening, *WidenedReplay(function, dtypes), Borrow(point), options);
}

// Differences of narrow floats resolve nothing, so only the check in float64 is made.
StatusOr<CheckReport> CheckNarrow(Context& context, const Function& function, Inputs inputs,
                                  const CheckOptions& options) {
  StatusOr<CheckReport> wide = CheckWidened(context, function, inputs, options);
  if (wide.ok()) {
    wide->remark += wide->remark.empty() ? "Checked in float64" : ", in float64";
  } else if (!IsInterruption(wide.status())) {
    return Status(wide.status().code(),
                  Message("CheckGradients: 16-bit floats are checked in float64, where ",
                          function.name(), " fails: ", wide.status().message()));
  }
  return wide;
}

}  // namespace

StatusOr<CheckReport> CheckGradients(Context& context, const Function& function, Inputs inputs,
                                     const CheckOptions& options) {
  if (HasAny(inputs, kNarrowFloats)) return CheckNarrow(context, function, inputs, options);
  UG_ASSIGN_OR_RETURN(CheckReport report, CheckAsGiven(context, function, inputs, options));
  if (report.narrow) return CheckNarrow(context, function, inputs, options);
  if (!report.single || report.resolved || report.found_fault()) return report;

  StatusOr<CheckReport> wide = CheckWidened(context, function, inputs, options);
  if (IsInterruption(wide.status())) return wide;
  if (!wide.ok()) {
    if (!report.passed()) report.remark = "The function cannot be run in float64";
    return report;
  }
  if (report.passed() && wide->worst.outcome != Outcome::kMismatch) return report;
  wide->remark += wide->remark.empty() ? "Checked again in float64" : ", in float64";
  return wide;
}

}  // namespace ug
