#include "core/base/dims.h"

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"

namespace ug {

std::string ToString(const Dims& values) {
  return absl::StrCat("[", absl::StrJoin(values, ","), "]");
}

}  // namespace ug
