// Forward mode through calls, loops and branches: one op of the same kind that computes both the
// values and their tangents.

#ifndef UNIGRAD_CORE_TRANSFORMS_FORWARD_CONTROL_H_
#define UNIGRAD_CORE_TRANSFORMS_FORWARD_CONTROL_H_

#include "core/context/forward.h"

namespace ug {

void CallForward(Forward& f);
void WhileForward(Forward& f);
void IfForward(Forward& f);

}  // namespace ug

#endif  // UNIGRAD_CORE_TRANSFORMS_FORWARD_CONTROL_H_
