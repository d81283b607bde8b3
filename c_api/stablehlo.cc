#include "unigrad/stablehlo.h"

#include "backends/stablehlo/module.h"
#include "c_api/exporting.h"

namespace ug::c {

extern "C" {

UG_Buffer* UG_ExportStableHlo(UG_Function* function, UG_Tensor* const* inputs, int32_t num_inputs,
                              UG_Status* status) {
  return GuardNew<UG_Buffer>(status, [&]() -> StatusOr<UG_Buffer*> {
    UG_ASSIGN_OR_RETURN(const ExportedTrace traced,
                        TraceForExport("UG_ExportStableHlo", function, inputs, num_inputs));
    StatusOr<std::string> text = hlo::Export(traced.closure, traced.signature, *traced.evaluator);
    if (text.ok()) return new UG_Buffer{*std::move(text)};
    return Status(text.status().code(), Message("UG_ExportStableHlo: ", text.status().message()));
  });
}

}  // extern "C"
}  // namespace ug::c
