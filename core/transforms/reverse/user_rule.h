// Running a gradient rule that a user has written, for an op or for a function.

#ifndef UNIGRAD_CORE_TRANSFORMS_REVERSE_USER_RULE_H_
#define UNIGRAD_CORE_TRANSFORMS_REVERSE_USER_RULE_H_

#include <string>

#include "core/context/backward.h"
#include "core/graph/trace.h"

namespace ug {

// Calls rule(inputs..., outputs..., upstreams...) for the first inputs and outputs of a recorded
// op, with zeros for an absent upstream. Checks the gradients that it returns, and adds them.
//
// A gradient that no op has computed from the rule's arguments, as when the rule has read their
// elements, has a derivative that no tape knows. Asking for that is then an error.
Status ApplyUserRule(Backward& b, const std::string& name, int num_inputs, int num_outputs,
                     Body rule);

}  // namespace ug

#endif  // UNIGRAD_CORE_TRANSFORMS_REVERSE_USER_RULE_H_
