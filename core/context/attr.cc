#include "core/context/attr.h"

#include <bit>

namespace ug {

const char* NameOf(AttrKind kind) {
  constexpr const char* kNames[] = {"unset",          "a bool",   "an int",
                                    "a float",        "a string", "a dtype",
                                    "a list of ints", "a tensor", "a function"};
  return kNames[static_cast<int>(kind)];
}

Attr::Attr(double value) : kind_(AttrKind::kFloat), bits_(std::bit_cast<int64_t>(value)) {}
Attr::Attr(std::string value) : kind_(AttrKind::kString), object_(Share(std::move(value))) {}
Attr::Attr(Dims values) : kind_(AttrKind::kInts), object_(Share(std::move(values))) {}

double Attr::Float() const { return std::bit_cast<double>(bits_); }

bool operator==(const Attr& a, const Attr& b) {
  if (a.kind_ != b.kind_) return false;
  if (a.kind_ == AttrKind::kString) return a.String() == b.String();
  if (a.kind_ == AttrKind::kInts) return a.Ints() == b.Ints();
  return a.bits_ == b.bits_ && a.object_ == b.object_;
}

}  // namespace ug
