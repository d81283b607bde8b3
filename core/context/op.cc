#include "core/context/op.h"

#include <algorithm>

#include "absl/strings/str_join.h"

namespace ug {

Op::Op(const OpDef& def, NamedAttrs attrs) : def_(&def) {
  for (const NamedAttr& attr : attrs) Set(attr.name, attr.value);
}

const Attr& Op::attr(Name name) const {
  for (int i = 0; i < def_->attrs.size(); ++i) {
    if (def_->attrs[i].hash == name.hash) return attr_at(i);
  }
  static const Attr unset;
  return unset;
}

Op& Op::Set(Name name, Attr value) {
  const auto found = std::ranges::find(def_->attrs, name.hash, &AttrDef::hash);
  if (found != def_->attrs.end()) SetAt(found - def_->attrs.begin(), std::move(value));
  return *this;
}

void Op::SetAt(int i, Attr value) {
  if (attrs_.empty()) {
    attrs_.reserve(def_->attrs.size());
    for (const AttrDef& attr : def_->attrs) attrs_.push_back(attr.default_value);
  }
  // A built-in op computes what its export will, and a GraphDef stores float32.
  if (value.kind() == AttrKind::kFloat && !def_->custom) value = static_cast<float>(value.Float());
  attrs_[i] = std::move(value);
}

Status Op::SetChecked(std::string_view name, Attr value) {
  const auto found = std::ranges::find(def_->attrs, name, &AttrDef::name);
  if (found == def_->attrs.end()) {
    std::vector<std::string> names;
    names.reserve(def_->attrs.size());
    for (const AttrDef& attr : def_->attrs) names.push_back(attr.name);
    return Error("no attribute '", std::string(name), "'; it has ",
                 names.empty() ? "none" : absl::StrJoin(names, ", "));
  }
  if (value.kind() != found->kind) {
    return Error("attribute '", found->name, "' is ", NameOf(found->kind), ", not ",
                 NameOf(value.kind()));
  }
  if (!found->choices.empty() && std::ranges::count(found->choices, value.String()) == 0) {
    return Error("attribute '", found->name, "' is \"", value.String(), "\", not one of ",
                 absl::StrJoin(found->choices, ", "));
  }
  if (found->kind == AttrKind::kType && !found->dtypes.contains(value.Type())) {
    return Error("attribute '", found->name, "' cannot be ", value.Type(), " (dtype ", value.Int(),
                 ")");
  }
  SetAt(found - def_->attrs.begin(), std::move(value));
  return OkStatus();
}

Op& Op::CopyAttrs(const Op& other) {
  for (int i = 0; i < def_->attrs.size(); ++i) {
    for (int j = 0; j < other.def_->attrs.size(); ++j) {
      if (def_->attrs[i].hash == other.def_->attrs[j].hash) SetAt(i, other.attr_at(j));
    }
  }
  return *this;
}

bool Op::CallsOut() const {
  return def_->custom || std::ranges::count(def_->attrs, AttrKind::kObject, &AttrDef::kind) > 0;
}

bool Op::SameAs(const Op& other) const {
  if (def_ != other.def_) return false;
  for (int i = 0; i < def_->attrs.size(); ++i) {
    if (!(attr_at(i) == other.attr_at(i))) return false;
  }
  return true;
}

}  // namespace ug
