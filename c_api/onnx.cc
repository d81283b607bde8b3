#include "unigrad/onnx.h"

#include "c_api/exporting.h"
#include "formats/onnx/export/export.h"

namespace ug::c {

extern "C" {

UG_Buffer* UG_ExportOnnx(UG_Function* function, UG_Tensor* const* inputs, int32_t num_inputs,
                         UG_Status* status) {
  return GuardNew<UG_Buffer>(status, [&]() -> StatusOr<UG_Buffer*> {
    UG_ASSIGN_OR_RETURN(const ExportedTrace traced,
                        TraceForExport("UG_ExportOnnx", function, inputs, num_inputs));
    StatusOr<std::string> bytes = onnx::Export(traced.closure, traced.signature, *traced.evaluator);
    if (bytes.ok()) return new UG_Buffer{*std::move(bytes)};
    return Status(bytes.status().code(), Message("UG_ExportOnnx: ", bytes.status().message()));
  });
}

}  // extern "C"
}  // namespace ug::c
