#include "tools/generate/text.h"

#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"

namespace ug::generate {

std::string Fill(const std::string& head, const Words& pieces, const std::string& indent) {
  std::string text;
  std::string line = head;
  const char* gap = "";
  for (const std::string& piece : pieces) {
    if (*gap != 0 && line.size() + 1 + piece.size() > kColumns) {
      absl::StrAppend(&text, line, "\n");
      line = indent;
      gap = "";
    }
    absl::StrAppend(&line, gap, piece);
    gap = " ";
  }
  return text + line + "\n";
}

std::string FillProse(const std::string& head, const std::string& prose,
                      const std::string& indent) {
  return Fill(head, absl::StrSplit(prose, ' ', absl::SkipEmpty()), indent);
}

std::string FillList(const std::string& head, Words items, const std::string& tail,
                     const std::string& indent) {
  for (std::string& item : items) item += &item == &items.back() ? tail : ",";
  return Fill(head, items, indent);
}

std::string OutputNames(const OpDef& def) {
  return absl::StrJoin(def.outputs, ", ",
                       [](std::string* text, const OutputDef& output) { *text += output.name; });
}

std::string Spell(DTypeSet dtypes) {
  if (dtypes.bits == kAnyDType.bits) return "any";
  if (dtypes.bits == kDense.bits) return "any but variant";
  Words names;
  for (const DType dtype : kDTypes) {
    if (dtypes.contains(dtype)) names.emplace_back(NameOf(dtype));
  }
  return absl::StrJoin(names, ", ");
}

std::string Spell(const Attr& value) {
  switch (value.kind()) {
    case AttrKind::kUnset:
      return "";
    case AttrKind::kBool:
      return value.Bool() ? "true" : "false";
    case AttrKind::kFloat:
      return Message(value.Float());
    case AttrKind::kString:
      return Message("\"", value.String(), "\"");
    case AttrKind::kType:
      return NameOf(value.Type());
    case AttrKind::kInts:
      return ToString(value.Ints());
    default:
      return Message(value.Int());
  }
}

std::string SpellChoices(const AttrDef& attr) {
  if (!attr.choices.empty()) return Message("\"", absl::StrJoin(attr.choices, "\", \""), "\"");
  return attr.dtypes.bits == kAnyDType.bits ? "" : Spell(attr.dtypes);
}

}  // namespace ug::generate
