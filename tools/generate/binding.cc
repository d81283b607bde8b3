#include "tools/generate/binding.h"

#include "absl/strings/str_join.h"
#include "tools/generate/text.h"

namespace ug::generate {

using Form = Parameter::Form;

int DTypeGroup(const Signature& op, const Parameter& parameter) {
  if (parameter.form != Form::kTensor && parameter.form != Form::kList) return -1;
  const int first = op.def->inputs[parameter.index].same_dtype_as;
  return first < 0 ? parameter.index : first;
}

std::vector<std::string> DTypePeers(const Signature& op, const Parameter& parameter) {
  if (parameter.form != Form::kTensor) return {};
  std::vector<std::string> names;
  for (const Parameter& other : op.parameters) {
    if (other.form == Form::kTensor && DTypeGroup(op, other) == DTypeGroup(op, parameter)) {
      names.push_back(other.name);
    }
  }
  if (names.size() < 2) names.clear();
  return names;
}

const Parameter& OutputCounter(const Signature& op) {
  for (const Parameter& parameter : op.parameters) {
    if (parameter.form == Form::kAttribute &&
        op.def->attrs[parameter.index].name == op.def->outputs[0].count_attr) {
      return parameter;
    }
  }
  return op.parameters.front();
}

std::string Description(const Signature& op) {
  const OpDef& def = *op.def;
  std::string prose = def.summary;
  for (const Parameter& parameter : op.parameters) {
    if (parameter.form != Form::kAttribute) continue;
    const AttrDef& attr = def.attrs[parameter.index];
    if (const std::string choices = SpellChoices(attr); !choices.empty()) {
      absl::StrAppend(&prose, " `", parameter.name, "` may be ", choices, ".");
    }
    if (attr.kind == AttrKind::kInts && attr.default_value.kind() != AttrKind::kUnset) {
      absl::StrAppend(&prose, " `", parameter.name, "` may be empty.");
    }
  }
  if (op.returned < 0 && !op.counts_outputs) {
    const auto name = [](std::string* text, const OutputDef& output) { *text += output.name; };
    absl::StrAppend(&prose, " Returns ", absl::StrJoin(def.outputs, ", ", name), ".");
  }
  return prose;
}

std::string FillList(const std::string& head, std::vector<std::string> items,
                     const std::string& tail, const std::string& indent) {
  for (std::string& item : items) item += &item == &items.back() ? tail : ",";
  return Fill(head, items, indent);
}

}  // namespace ug::generate
