// The equation of an Einsum, such as "...ij,jk->...ik".

#ifndef UNIGRAD_CORE_OPS_GEOMETRY_EINSUM_EQUATION_H_
#define UNIGRAD_CORE_OPS_GEOMETRY_EINSUM_EQUATION_H_

#include <string>
#include <string_view>
#include <vector>

#include "core/base/status.h"

namespace ug {

inline constexpr char kEllipsis = '.';

// Each term has a letter or digit for each labelled axis, and at most one kEllipsis for the rest.
struct EinsumEquation {
  std::vector<std::string> inputs;  // One or two.
  std::string output;               // Each of its labels occurs in an input.
};

// Accepts any text. An error says what is wrong, as the end of a sentence about the equation.
StatusOr<EinsumEquation> ParseEinsumEquation(std::string_view text);

}  // namespace ug

#endif  // UNIGRAD_CORE_OPS_GEOMETRY_EINSUM_EQUATION_H_
