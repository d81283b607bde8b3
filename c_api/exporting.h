// What the exports to each format share.

#ifndef UNIGRAD_C_API_EXPORTING_H_
#define UNIGRAD_C_API_EXPORTING_H_

#include "c_api/boundary.h"
#include "core/context/evaluator.h"
#include "core/graph/graph.h"

namespace ug::c {

// For work on a graph that no caller's context is at hand for.
Ref<Evaluator> NewEvaluator();

struct ExportedTrace {
  Ref<Evaluator> evaluator;
  std::vector<TensorSpec> signature;
  Closure closure;
};

// Checks the arguments of an export, and traces the function for inputs like these.
StatusOr<ExportedTrace> TraceForExport(const char* caller, UG_Function* function,
                                       UG_Tensor* const* inputs, int32_t num_inputs);

}  // namespace ug::c

#endif  // UNIGRAD_C_API_EXPORTING_H_
