#include "formats/import/node_reader.h"

namespace ug::importer {
namespace {

using Kind = AttrValue::Kind;

// Unset for a value that no attribute of ours can hold.
Attr ToAttr(const AttrValue& value) {
  if (value.list) {
    const bool ints = value.kind == Kind::kInt || value.kind == Kind::kNone;
    return ints ? Attr(Dims(value.ints.begin(), value.ints.end())) : Attr();
  }
  switch (value.kind) {
    case Kind::kBool:
      return value.ints[0] != 0;
    case Kind::kInt:
      return value.ints[0];
    case Kind::kType:
      return static_cast<DType>(value.ints[0]);
    case Kind::kFloat:
      return double{value.real};
    case Kind::kString:
      return value.strings[0];
    default:
      return {};
  }
}

// How a file holds an attribute of ours.
Kind StoredKind(AttrKind kind) {
  switch (kind) {
    case AttrKind::kBool:
      return Kind::kBool;
    case AttrKind::kInt:
    case AttrKind::kInts:
      return Kind::kInt;
    case AttrKind::kFloat:
      return Kind::kFloat;
    case AttrKind::kString:
      return Kind::kString;
    case AttrKind::kType:
      return Kind::kType;
    default:
      return Kind::kTensor;
  }
}

}  // namespace

Expr NodeReader::input(int i) {
  if (i >= 0 && i < num_inputs()) return {*this, inputs_[i]};
  return Fail(InvalidArgument("it has only ", num_inputs(), " inputs"));
}

std::vector<Expr> NodeReader::inputs(int first) {
  std::vector<Expr> rest;
  for (int i = first; i < num_inputs(); ++i) rest.push_back(input(i));
  return rest;
}

const AttrValue* NodeReader::Find(std::string_view name, std::initializer_list<Kind> kinds,
                                  const char* wanted) {
  for (const Kind kind : kinds) sought_.push_back({std::string(name), kind});
  const auto found = std::ranges::find(node_.attrs, name, &Attribute::first);
  if (found == node_.attrs.end()) return nullptr;
  const AttrValue& value = found->second;
  if (!value.list && std::ranges::count(kinds, value.kind) > 0) return &value;
  Fail(InvalidArgument("attribute '", std::string(name), "' must be ", wanted));
  return nullptr;
}

int64_t NodeReader::IntAttr(std::string_view name, int64_t otherwise) {
  const AttrValue* value =
      Find(name, {Kind::kInt, Kind::kBool, Kind::kType}, "an integer, a bool or a dtype");
  return value != nullptr ? value->ints[0] : otherwise;
}

double NodeReader::FloatAttr(std::string_view name, double otherwise) {
  const AttrValue* value = Find(name, {Kind::kFloat}, "a float");
  return value != nullptr ? value->real : otherwise;
}

std::string NodeReader::StringAttr(std::string_view name, const char* otherwise) {
  const AttrValue* value = Find(name, {Kind::kString}, "a string");
  return value != nullptr ? value->strings[0] : otherwise;
}

Shape NodeReader::ShapeAttr(std::string_view name) {
  const AttrValue* value = Find(name, {Kind::kShape}, "a shape");
  return value != nullptr ? value->shapes[0] : Shape::Unknown();
}

DType NodeReader::TypeAttr(std::string_view name) {
  sought_.push_back({std::string(name), Kind::kType});
  const AttrValue* value = node_.Find(name, Kind::kType);
  if (value != nullptr) return static_cast<DType>(value->ints[0]);
  return Fail(InvalidArgument("attribute '", std::string(name), "' is required")).dtype();
}

Op NodeReader::OpLikeNode(const OpDef& def) {
  Op op(def);
  for (const AttrDef& known : def.attrs) sought_.push_back({known.name, StoredKind(known.kind)});
  for (const Attribute& attribute : node_.attrs) {
    if (std::ranges::count(def.attrs, attribute.first, &AttrDef::name) == 0) continue;
    Check(op.SetChecked(attribute.first, ToAttr(attribute.second)));
  }
  return op;
}

Expr NodeReader::Require(const Expr& value, const Expr& conditions, const std::string& complaint,
                         const std::vector<Expr>& shown) {
  std::vector<Expr> operands = {value, conditions};
  operands.insert(operands.end(), shown.begin(), shown.end());
  return ug::Apply<"_Require">(
      operands, {{"message", Message(node_.op, ": node '", node_.name, "': ", complaint)}});
}

}  // namespace ug::importer
