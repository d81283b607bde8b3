// The names of nodes.

#ifndef UNIGRAD_CORE_GRAPH_NAMES_H_
#define UNIGRAD_CORE_GRAPH_NAMES_H_

#include <string_view>

#include "core/base/status.h"

namespace ug {

// Fails unless TensorFlow would accept the name: a letter, digit or '.', then those or any of
// "_-/>".
Status CheckNodeName(const char* user, std::string_view name);

}  // namespace ug

#endif  // UNIGRAD_CORE_GRAPH_NAMES_H_
