#include "core/graph/names.h"

#include <algorithm>

#include "absl/strings/ascii.h"

namespace ug {

Status CheckNodeName(const char* user, std::string_view name) {
  const auto may_begin = [](char c) { return absl::ascii_isalnum(c) || c == '.'; };
  const auto may_follow = [&](char c) {
    return may_begin(c) || c == '_' || c == '-' || c == '/' || c == '>';
  };
  if (!name.empty() && may_begin(name.front()) && name.back() != '/' &&
      std::ranges::all_of(name, may_follow)) {
    return OkStatus();
  }
  return InvalidArgument(
      user, ": '", std::string(name),
      "' is not a node name: it begins with a "
      "letter, digit or '.', goes on with those or any of _-/> and does not end in '/'");
}

}  // namespace ug
