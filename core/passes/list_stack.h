// Stacking a list in a graph that is being specialised to exact shapes.

#ifndef UNIGRAD_CORE_PASSES_LIST_STACK_H_
#define UNIGRAD_CORE_PASSES_LIST_STACK_H_

#include "core/context/context.h"

namespace ug {

// Emits a TensorListStack that states all that is now known of its elements' shape. A list that
// stays empty cannot tell the shape of the elements that a loop would have pushed.
Status EmitListStack(Context& builder, const Op& op, Inputs inputs, Outputs& outputs);

}  // namespace ug

#endif  // UNIGRAD_CORE_PASSES_LIST_STACK_H_
