#include "core/ops/geometry/shape_patterns.h"

#include <algorithm>

#include "absl/strings/ascii.h"

namespace ug {

StatusOr<NamedSizes> MatchShapes(const Inference& s,
                                 std::initializer_list<std::string_view> patterns) {
  NamedSizes named{};
  named.sizes.fill(kUnknown);
  std::array<int, 26> told_by{};
  for (int i = 0; i < patterns.size(); ++i) {
    const std::string_view pattern = patterns.begin()[i];
    if (pattern == "*") continue;
    UG_RETURN_IF_ERROR(s.RequireRank(i, static_cast<int>(pattern.size())));
    for (int axis = 0; axis < pattern.size(); ++axis) {
      const char mark = pattern[axis];
      const bool fixed = absl::ascii_isdigit(mark);
      const int64_t size = s.shape(i)[axis], wanted = fixed ? mark - '0' : named[mark];
      if (size == kUnknown || size == wanted) continue;
      if (wanted == kUnknown) {
        named.sizes[mark - 'a'] = size;
        told_by[mark - 'a'] = i;
        continue;
      }
      const int other = fixed ? i : told_by[mark - 'a'];
      return s.Error(s.name(i), " is ", s.shape(i), ", but its axis ", axis, " must have size ",
                     wanted,
                     other == i ? "" : Message(", since ", s.name(other), " is ", s.shape(other)));
    }
  }
  return named;
}

Status RequireAttribute(const Op& op, std::string_view name, int64_t least, int64_t most) {
  const std::vector<AttrDef>& attrs = op.def().attrs;
  const auto index = std::ranges::find(attrs, name, &AttrDef::name) - attrs.begin();
  const int64_t value = op.attr_at(static_cast<int>(index)).Int();
  if (least <= value && value <= most) return OkStatus();
  return op.Error(std::string(name), " is ", value, ", outside [", least, ", ", most, "]");
}

Expr AsScalar(const Expr& x, DType dtype) {
  return Cast(x.rank() == 0 ? x : Reshape(x, x.emitter().Ints(Dims())), dtype);
}

}  // namespace ug
