#include "core/ops/geometry/einsum_equation.h"

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "core/tensor/shape.h"

namespace ug {
namespace {

StatusOr<std::string> ParseTerm(absl::string_view text) {
  std::string term;
  int labels = 0;
  while (!text.empty()) {
    if (absl::ConsumePrefix(&text, "...")) {
      if (absl::StrContains(term, kEllipsis)) return InvalidArgument("has two '...' in one term");
      term += kEllipsis;
      continue;
    }
    if (!absl::ascii_isalnum(text.front())) {
      return InvalidArgument("has '", absl::CEscape(text.substr(0, 1)),
                             "' where a letter, a digit or '...' belongs");
    }
    if (++labels > kMaxRank) return InvalidArgument("has a term of over ", kMaxRank, " labels");
    term += text.front();
    text.remove_prefix(1);
  }
  return term;
}

}  // namespace

StatusOr<EinsumEquation> ParseEinsumEquation(std::string_view text) {
  const std::vector<absl::string_view> sides =
      absl::StrSplit(absl::string_view(text.data(), text.size()), "->");
  if (sides.size() != 2) return InvalidArgument("must have exactly one '->'");
  EinsumEquation equation;
  for (const absl::string_view input : absl::StrSplit(sides[0], ',')) {
    if (equation.inputs.size() == 2) return InvalidArgument("has more than two inputs");
    UG_ASSIGN_OR_RETURN(equation.inputs.emplace_back(), ParseTerm(input));
  }
  UG_ASSIGN_OR_RETURN(equation.output, ParseTerm(sides[1]));
  for (const char label : equation.output) {
    if (label != kEllipsis && !absl::StrContains(sides[0], label)) {
      return InvalidArgument("has '", std::string(1, label), "' in the output but in no input");
    }
  }
  return equation;
}

}  // namespace ug
