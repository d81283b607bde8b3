#include "tools/generate/signature.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "tools/generate/text.h"

namespace ug::generate {
namespace {

using Form = Parameter::Form;

template <typename Def>
int IndexOf(const std::vector<Def>& defs, absl::string_view name) {
  const auto found = std::ranges::find(defs, std::string(name), &Def::name);
  return found == defs.end() ? -1 : found - defs.begin();
}

// Null for a kind that C cannot pass.
const char* CType(AttrKind kind) {
  switch (kind) {
    case AttrKind::kBool:
      return "int32_t";
    case AttrKind::kInt:
      return "int64_t";
    case AttrKind::kFloat:
      return "double";
    case AttrKind::kString:
      return "const char*";
    case AttrKind::kType:
      return "UG_DataType";
    case AttrKind::kInts:
      return "const int64_t*";
    default:
      return nullptr;
  }
}

StatusOr<Parameter> ReadParameter(const OpDef& def, absl::string_view text) {
  const Form form = absl::ConsumeSuffix(&text, "[][2]")  ? Form::kPairs
                    : absl::ConsumeSuffix(&text, "[]")   ? Form::kArray
                    : absl::ConsumeSuffix(&text, ":int") ? Form::kInteger
                                                         : Form::kTensor;
  const std::vector<std::string> names = absl::StrSplit(text, '=');
  const std::string& name = names.front();

  if (const int i = IndexOf(def.inputs, names.back()); i >= 0) {
    const InputDef& input = def.inputs[i];
    if (form == Form::kTensor) {
      if (input.list) return Parameter{Form::kList, name, i, "UG_Tensor* const*", true};
      return Parameter{form, name, i, "UG_Tensor*", false};
    }
    if (input.list || (input.dtypes.bits & kIndices.bits) == 0) {
      return InvalidArgument(def.name, ": ", input.name, " cannot be given as C integers");
    }
    const bool counted = form != Form::kInteger;
    return Parameter{form, name, i, counted ? "const int64_t*" : "int64_t", counted};
  }

  const int i = IndexOf(def.attrs, names.back());
  if (i < 0 || form != Form::kTensor || CType(def.attrs[i].kind) == nullptr) {
    return InvalidArgument(def.name, ": a wrapper cannot take '", names.back(), "' like this");
  }
  const AttrKind kind = def.attrs[i].kind;
  return Parameter{Form::kAttribute, name, i, CType(kind), kind == AttrKind::kInts};
}

// Each input must be a parameter once, and so must each attribute that has no default.
Status CheckComplete(const Signature& signature) {
  const OpDef& def = *signature.def;
  const auto uses = [&](bool attribute, int index) {
    return std::ranges::count_if(signature.parameters, [&](const Parameter& parameter) {
      return (parameter.form == Form::kAttribute) == attribute && parameter.index == index;
    });
  };
  for (int i = 0; i < def.inputs.size(); ++i) {
    if (uses(false, i) != 1) {
      return InvalidArgument(def.name, ": the wrapper must take ", def.inputs[i].name, " once");
    }
  }
  for (int i = 0; i < def.attrs.size(); ++i) {
    if (uses(true, i) == 0 && def.attrs[i].default_value.kind() == AttrKind::kUnset) {
      return InvalidArgument(def.name, ": the wrapper must take ", def.attrs[i].name);
    }
  }
  return OkStatus();
}

}  // namespace

StatusOr<Signature> ReadSignature(const OpDef& def) {
  Signature signature{.def = &def, .wrapped = def.wrapper != "-"};
  if (!signature.wrapped) return signature;

  const std::vector<std::string> halves = absl::StrSplit(def.wrapper, "->");
  std::vector<std::string> words = absl::StrSplit(halves[0], ',', absl::SkipWhitespace());
  if (words.empty()) {
    for (const InputDef& input : def.inputs) words.push_back(input.name);
    for (const AttrDef& attr : def.attrs) words.push_back(attr.name);
  }
  for (const std::string& word : words) {
    UG_ASSIGN_OR_RETURN(Parameter parameter, ReadParameter(def, absl::StripAsciiWhitespace(word)));
    signature.parameters.push_back(std::move(parameter));
  }
  UG_RETURN_IF_ERROR(CheckComplete(signature));

  signature.counts_outputs = std::ranges::any_of(def.outputs, &OutputDef::list);
  if (halves.size() > 1) {
    signature.returned = IndexOf(def.outputs, absl::StripAsciiWhitespace(halves[1]));
    if (signature.returned < 0 || signature.counts_outputs) {
      return InvalidArgument(def.name, ": the wrapper cannot return", halves[1]);
    }
  } else if (def.outputs.size() == 1 && !signature.counts_outputs) {
    signature.returned = 0;
  }
  return signature;
}

std::string Prototype(const Signature& signature, const std::string& end) {
  std::vector<std::string> pieces = {"UG_Context* ctx,"};
  for (const Parameter& parameter : signature.parameters) {
    pieces.push_back(Message(parameter.type, " ", parameter.name, ","));
    if (parameter.counted) pieces.push_back(Message("int32_t num_", parameter.name, ","));
  }
  if (signature.returned < 0) pieces.emplace_back("UG_Tensor** outputs,");
  if (signature.counts_outputs) pieces.emplace_back("int32_t num_outputs,");
  pieces.push_back("UG_Status* status)" + end);
  const char* result = signature.returned < 0 ? "UG_Code" : "UG_Tensor*";
  const std::string head = Message(result, " UG_", signature.def->name, "(");
  return Fill(head, pieces, std::string(head.size(), ' '));
}

}  // namespace ug::generate
