// Changing the form in which a tensor holds a batch, and the loop that can do what no rule can.

#ifndef UNIGRAD_CORE_TRANSFORMS_BATCHING_FORMS_H_
#define UNIGRAD_CORE_TRANSFORMS_BATCHING_FORMS_H_

#include <vector>

#include "core/context/batching.h"
#include "core/graph/trace.h"

namespace ug {

// `value` in a form that can express its own; or stacked, if it is dense. `example` covers what may
// yet be put into a list.
Expr InForm(Emitter& e, const Batch& batch, const Batched& value, Form form,
            const TensorSpec& example);

// Runs `body` on one example after another. It has an output for each of `specs`, which is stacked
// if that is static and otherwise apart.
Status LoopOverExamples(Context& context, const Batch& batch, Body body,
                        absl::Span<const Batched> inputs, absl::Span<const TensorSpec> specs,
                        std::vector<Batched>& results);

}  // namespace ug

#endif  // UNIGRAD_CORE_TRANSFORMS_BATCHING_FORMS_H_
