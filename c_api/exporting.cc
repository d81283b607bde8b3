#include "c_api/exporting.h"

#include "backends/eager/eager_context.h"
#include "core/function/function.h"

namespace ug::c {

Ref<Evaluator> NewEvaluator() { return New<EagerContext>(EvaluatorOptions{.threads = 1}); }

StatusOr<ExportedTrace> TraceForExport(const char* caller, UG_Function* function,
                                       UG_Tensor* const* inputs, int32_t num_inputs) {
  UG_RETURN_IF_ERROR(NotNull(caller, {{"function", function}}));
  TensorPointers examples;
  UG_RETURN_IF_ERROR(ReadTensors(caller, "inputs", inputs, num_inputs, examples));
  ExportedTrace traced = {NewEvaluator(), SpecsOf(examples)};
  if (const Closure* fixed = Unwrap(function)->fixed(); fixed != nullptr && num_inputs == 0) {
    traced.signature = ParameterSpecs(*fixed->graph);
    traced.signature.resize(traced.signature.size() - fixed->captures.size());
  }
  UG_ASSIGN_OR_RETURN(traced.closure, Unwrap(function)->Trace(*traced.evaluator, traced.signature));
  return traced;
}

}  // namespace ug::c
