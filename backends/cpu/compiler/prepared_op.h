// Ops that carry an object which a pass has prepared, and exist only between the passes and the
// plan.

#ifndef UNIGRAD_BACKENDS_CPU_COMPILER_PREPARED_OP_H_
#define UNIGRAD_BACKENDS_CPU_COMPILER_PREPARED_OP_H_

#include "core/context/op_builder.h"

namespace ug {

// The record of an op whose attribute "work" is a Work, whose member `outputs` has the specs.
template <typename Work>
OpDef PreparedOp(const char* name, const char* summary, DTypeSet inputs) {
  OpDef record{.name = name, .summary = summary};
  OpBuilder(record)
      .InputList("inputs", inputs, "T", "")
      .OutputList("outputs")
      .Attribute("work", AttrKind::kObject)
      .NotDifferentiable()
      .Infer([](Inference& s) -> Status {
        for (const TensorSpec& spec : s.op().attr("work").As<Work>().outputs)
          UG_RETURN_IF_ERROR(s.Output(spec));
        return OkStatus();
      });
  return record;
}

}  // namespace ug

#endif  // UNIGRAD_BACKENDS_CPU_COMPILER_PREPARED_OP_H_
