// Suggestions for a mistyped name.

#ifndef UNIGRAD_CORE_BASE_NEAREST_NAMES_H_
#define UNIGRAD_CORE_BASE_NEAREST_NAMES_H_

#include <string>
#include <string_view>

#include "absl/types/span.h"

namespace ug {

// How many letters are added, dropped, changed or swapped with a neighbour, ignoring case.
size_t EditDistance(std::string_view a, std::string_view b);

// The end of a message: "; the nearest are 'a', 'b', 'c'". Empty if there are no names.
std::string NearestNames(absl::Span<const std::string_view> names, std::string_view wanted);

}  // namespace ug

#endif  // UNIGRAD_CORE_BASE_NEAREST_NAMES_H_
