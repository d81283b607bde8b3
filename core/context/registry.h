// The one list of ops. Records are added and never removed, so a reference to one stays valid.

#ifndef UNIGRAD_CORE_CONTEXT_REGISTRY_H_
#define UNIGRAD_CORE_CONTEXT_REGISTRY_H_

#include <algorithm>
#include <deque>
#include <string_view>
#include <vector>

#include "core/context/op.h"

namespace ug {

// Each file NAME.cc in a folder of `core` that is called `ops` is one family: it defines
// `void AddNameOps(OpList&)`. The build finds them by their names, and writes this function.
std::deque<OpDef> BuiltinOps();

// Fills in the derived fields of `def` and adds it. Fails if the name is taken.
StatusOr<const OpDef*> RegisterOp(OpDef def);

// Null if there is no such op. Takes a lock: look up once, not for every execution.
const OpDef* FindOp(std::string_view name);

// In order of registration, the built-in ops first. Names that start with '_' are internal.
std::vector<const OpDef*> AllOps();

template <size_t N>
struct OpName {
  constexpr OpName(const char (&literal)[N]) { std::copy_n(literal, N, text); }
  char text[N] = {};
};

// A record that must exist; for a mistyped name, one whose every use fails and says so.
const OpDef& BuiltinOp(const char* name);

template <OpName name>
const OpDef& Def() {
  static const OpDef& def = BuiltinOp(name.text);
  return def;
}

}  // namespace ug

#endif  // UNIGRAD_CORE_CONTEXT_REGISTRY_H_
