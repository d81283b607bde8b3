// The built-in ops. Each file core/ops/NAME.cc is one family: it defines
// `void AddNameOps(OpList&)`, and the build finds it by its file name.

#ifndef UNIGRAD_CORE_OPS_FAMILIES_H_
#define UNIGRAD_CORE_OPS_FAMILIES_H_

#include <deque>

#include "core/context/op.h"

namespace ug {

std::deque<OpDef> BuiltinOps();

}  // namespace ug

#endif  // UNIGRAD_CORE_OPS_FAMILIES_H_
