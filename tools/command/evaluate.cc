#include <cstdio>

#include "tools/command/commands.h"
#include "tools/command/computation.h"
#include "tools/command/printable.h"
#include "unigrad/files.h"
#include "unigrad/onnx.h"
#include "unigrad/ops.h"
#include "unigrad/stablehlo.h"
#include "unigrad/tensor.h"

namespace ug::command {

void Evaluate(UG_Context* ctx, const ModelGraph& graph, const Options& options, UG_Status* status) {
  const Tensors results = Prepare(ctx, graph, options, status).Call(ctx, status);
  const std::vector<Binding>& wanted = options.of.empty() ? options.fetches : options.wrt;
  for (size_t i = 0; Ok(status) && i < wanted.size(); ++i) {
    if (!wanted[i].file.empty()) {
      // The .npy format has no bfloat16.
      const bool fits = UG_TensorType(results[i]) != UG_BFLOAT16;
      UG_SaveNpy(wanted[i].file.c_str(),
                 fits ? results[i] : UG_Cast(ctx, results[i], UG_FLOAT32, status), status);
    } else {
      const std::string text = Contents(UG_TensorToString(results[i], status));
      std::printf("%s = %s\n", Printable(wanted[i].name).c_str(), text.c_str());
    }
  }
}

void Export(UG_Context* ctx, const ModelGraph& graph, const Options& options, UG_Status* status) {
  const auto [function, arguments] = Prepare(ctx, graph, options, status);
  const auto count = static_cast<int32_t>(arguments.size());
  if (!options.onnx.empty()) {
    UG_Buffer* const file = UG_ExportOnnx(function.get(), arguments.data(), count, status);
    UG_SaveBuffer(options.onnx.c_str(), file, status);
    UG_DeleteBuffer(file);
    return;
  }
  std::fputs(Contents(UG_ExportStableHlo(function.get(), arguments.data(), count, status)).c_str(),
             stdout);
}

}  // namespace ug::command
