#include "unigrad/checker.h"

#include <cmath>

#include "c_api/callback.h"
#include "c_api/checks.h"
#include "core/checker/checker.h"
#include "core/checker/probe.h"
#include "core/function/tracing.h"

struct UG_CheckOptions {
  ug::CheckOptions options;
};
UG_TRACK_HANDLES(UG_CheckOptions);

struct UG_CheckReport {
  ug::CheckReport report;
  std::string summary;
};
UG_TRACK_HANDLES(UG_CheckReport);

namespace ug::c {
namespace {

static_assert(static_cast<int>(Outcome::kMismatch) == UG_CHECK_MISMATCH &&
              static_cast<int>(CheckOptions::Method::kProjections) == UG_CHECK_PROJECTIONS);

StatusOr<Ref<Context>> EvaluatorOf(const char* function, const UG_Context* ctx) {
  UG_RETURN_IF_ERROR(CheckContext(function, ctx));
  if (ctx->context->trace() != nullptr) {
    return InvalidArgument(function, ": the context is tracing, and so has no values to compare");
  }
  Evaluator& evaluator = ctx->context->evaluator();
  if (!evaluator.options().tensor_float_32) return Ref<Context>(&evaluator);
  return Ref<Context>(evaluator.With({.full_precision = true}));
}

const Finding& Worst(const char* function, const UG_CheckReport* handle) {
  static constexpr double kNan = std::numeric_limits<double>::quiet_NaN();
  static constexpr Finding kNone{.analytic = kNan, .numerical = {kNan, kNan}, .order = -1};
  return Live(function, handle) != nullptr ? handle->report.worst : kNone;
}

}  // namespace

extern "C" {

UG_Tensor* UG_NumericalGradient(UG_Context* ctx, UG_Model model, void* user,
                                UG_Tensor* const* inputs, int32_t num_inputs, int32_t input_index,
                                int32_t use_function, UG_Status* status) {
  return GuardNew<UG_Tensor>(status, [&]() -> StatusOr<UG_Tensor*> {
    UG_ASSIGN_OR_RETURN(const Ref<Context> evaluator, EvaluatorOf("UG_NumericalGradient", ctx));
    UG_RETURN_IF_ERROR(
        NotNull("UG_NumericalGradient", {{"model", reinterpret_cast<void*>(model)}}));
    TensorPointers point;
    UG_RETURN_IF_ERROR(ReadTensors("UG_NumericalGradient", "inputs", inputs, num_inputs, point));
    Initialize();
    const auto run = [&](Context& context, Inputs arguments, Outputs& outputs) {
      return RunModel(model, user, context, arguments, 1, outputs);
    };
    const auto function =
        New<Function>("model", 1, run, use_function != 0, DefaultTracingImplementation().runtime);
    const auto estimate = [&](Context& /*context*/, Outputs& results) -> Status {
      UG_ASSIGN_OR_RETURN(results.emplace_back(),
                          NumericalGradient(*evaluator, *function, point, input_index));
      return OkStatus();
    };
    UG_Tensor* gradient = nullptr;
    UG_RETURN_IF_ERROR(RunAndGive("UG_NumericalGradient", ctx, &gradient, estimate));
    return gradient;
  });
}

UG_CheckOptions* UG_NewCheckOptions(UG_Status* status) {
  return GuardNew<UG_CheckOptions>(status, [] { return new UG_CheckOptions; });
}

void UG_DeleteCheckOptions(UG_CheckOptions* options) { Delete(__func__, options); }

UG_Code UG_SetCheckOrder(UG_CheckOptions* options, int32_t order, UG_Status* status) {
  return SetOption(__func__, {"options", options}, order, {1, 2}, status,
                   [&] { options->options.order = order; });
}

UG_Code UG_SetCheckMethod(UG_CheckOptions* options, UG_CheckMethod method, UG_Status* status) {
  return SetOption(__func__, {"options", options}, method,
                   {UG_CHECK_AUTOMATIC, UG_CHECK_PROJECTIONS}, status,
                   [&] { options->options.method = static_cast<CheckOptions::Method>(method); });
}

UG_Code UG_SetCheckProjections(UG_CheckOptions* options, int32_t count, UG_Status* status) {
  return SetOption(__func__, {"options", options}, count, {.least = 1}, status,
                   [&] { options->options.projections = count; });
}

UG_Code UG_SetCheckSeed(UG_CheckOptions* options, int64_t seed, UG_Status* status) {
  return SetOption(__func__, {"options", options}, seed, {}, status,
                   [&] { options->options.seed = static_cast<uint64_t>(seed); });
}

UG_Code UG_SkipCheckOfInput(UG_CheckOptions* options, int32_t input, UG_Status* status) {
  return SetOption(__func__, {"options", options}, input, {.least = 0}, status,
                   [&] { options->options.skipped.push_back(input); });
}

UG_Code UG_SetCheckTolerance(UG_CheckOptions* options, double relative, double absolute,
                             UG_Status* status) {
  return Guard(status, [&]() -> Status {
    UG_RETURN_IF_ERROR(NotNull("UG_SetCheckTolerance", {{"options", options}}));
    if (relative < 0 || absolute < 0 || !std::isfinite(relative + absolute)) {
      return InvalidArgument("UG_SetCheckTolerance: relative is ", relative, " and absolute is ",
                             absolute, "; both must be finite and not negative");
    }
    options->options.tolerance = Tolerance{relative, absolute};
    return OkStatus();
  });
}

UG_CheckReport* UG_CheckGradients(UG_Context* ctx, UG_Function* function, UG_Tensor* const* inputs,
                                  int32_t num_inputs, const UG_CheckOptions* options_or_null,
                                  UG_Status* status) {
  return GuardNew<UG_CheckReport>(status, [&]() -> StatusOr<UG_CheckReport*> {
    UG_ASSIGN_OR_RETURN(const Ref<Context> evaluator, EvaluatorOf("UG_CheckGradients", ctx));
    UG_RETURN_IF_ERROR(NotNull("UG_CheckGradients", {{"function", function}}));
    TensorPointers point;
    UG_RETURN_IF_ERROR(ReadTensors("UG_CheckGradients", "inputs", inputs, num_inputs, point));
    UG_RETURN_IF_ERROR(CheckLive("UG_CheckGradients", "options", options_or_null));
    const CheckOptions options =
        options_or_null != nullptr ? options_or_null->options : CheckOptions();
    UG_ASSIGN_OR_RETURN(
        const CheckReport report,
        CheckGradients(*evaluator, *Ref<const Function>(Unwrap(function)), point, options));
    return new UG_CheckReport{report, ToString(report)};
  });
}

void UG_DeleteCheckReport(UG_CheckReport* report) { Delete(__func__, report); }

int32_t UG_CheckPassed(const UG_CheckReport* report) {
  return Live(__func__, report) != nullptr && report->report.passed() ? 1 : 0;
}

int64_t UG_CheckCount(const UG_CheckReport* report, UG_CheckOutcome outcome) {
  if (Live(__func__, report) == nullptr || outcome < 0 || outcome >= kNumOutcomes) return -1;
  return report->report.counts[outcome];
}

const char* UG_CheckSummary(const UG_CheckReport* report) {
  return Live(__func__, report) != nullptr ? report->summary.c_str() : nullptr;
}

UG_CheckOutcome UG_CheckWorstOutcome(const UG_CheckReport* report) {
  return Live(__func__, report) != nullptr
             ? static_cast<UG_CheckOutcome>(report->report.worst.outcome)
             : -1;
}

int32_t UG_CheckWorstOrder(const UG_CheckReport* report) { return Worst(__func__, report).order; }

int32_t UG_CheckWorstInput(const UG_CheckReport* report) {
  return Worst(__func__, report).input.tensor;
}

int64_t UG_CheckWorstInputElement(const UG_CheckReport* report) {
  return Worst(__func__, report).input.element;
}

int32_t UG_CheckWorstOutput(const UG_CheckReport* report) {
  return Worst(__func__, report).output.tensor;
}

int64_t UG_CheckWorstOutputElement(const UG_CheckReport* report) {
  return Worst(__func__, report).output.element;
}

double UG_CheckWorstAnalytic(const UG_CheckReport* report) {
  return Worst(__func__, report).analytic;
}

double UG_CheckWorstNumerical(const UG_CheckReport* report) {
  return Worst(__func__, report).numerical.value;
}

double UG_CheckWorstError(const UG_CheckReport* report) {
  const Finding& worst = Worst(__func__, report);
  return GuardValue<double>(nullptr, NAN,
                            [&] { return std::abs(worst.analytic - worst.numerical.value); });
}

double UG_CheckWorstUncertainty(const UG_CheckReport* report) {
  return Worst(__func__, report).numerical.error;
}

}  // extern "C"
}  // namespace ug::c
