// Changing the form in which a tensor holds a batch, and the loop that can do what no rule can.

#ifndef UNIGRAD_CORE_TRANSFORMS_BATCHING_FORMS_H_
#define UNIGRAD_CORE_TRANSFORMS_BATCHING_FORMS_H_

#include <vector>

#include "core/context/batching.h"
#include "core/graph/trace.h"

namespace ug {

using BatchedValues = std::vector<Batched>;

std::vector<Form> FormsOf(absl::Span<const Batched> values);

// `value` in a form that can express its own; or stacked, if it is dense. `example` covers what may
// yet be put into a list.
Expr InForm(Emitter& e, const Batch& batch, const Batched& value, Form form,
            const TensorSpec& example);

// Whether lists of the spec can be pooled: see Batched::places.
bool CanPool(const TensorSpec& list);
// Pools a shared or stacked list. Each example's ends `surplus` elements before that does.
Batched Pooled(const Batch& batch, const Batched& list, const TensorSpec& example,
               const Expr& surplus);
// The same value in one tensor.
Batched Unpooled(Emitter& e, const Batch& batch, const Batched& value);
// The lists without their last elements, and those elements.
std::vector<Batched> PopPooled(Emitter& e, const Batch& batch, const Batched& lists);

// Runs `body` on one example after another. It has an output for each of `specs`, which is stacked
// if that is static and otherwise apart.
Status LoopOverExamples(Context& context, const Batch& batch, Body body,
                        absl::Span<const Batched> inputs, absl::Span<const TensorSpec> specs,
                        std::vector<Batched>& results);

}  // namespace ug

#endif  // UNIGRAD_CORE_TRANSFORMS_BATCHING_FORMS_H_
