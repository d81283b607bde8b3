#include "tools/generate/signature.h"

#include <algorithm>
#include <map>

#include "absl/strings/ascii.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"

namespace ug::generate {
namespace {

template <typename Def>
int IndexOf(const std::vector<Def>& defs, absl::string_view name) {
  const auto found = std::ranges::find(defs, std::string(name), &Def::name);
  return found == defs.end() ? -1 : found - defs.begin();
}

// Those that C can pass.
const std::map<AttrKind, const Form*> kAttributeForms = {
    {AttrKind::kBool, &kBool},     {AttrKind::kInt, &kInteger}, {AttrKind::kFloat, &kFloat},
    {AttrKind::kString, &kString}, {AttrKind::kType, &kType},   {AttrKind::kInts, &kArray}};

StatusOr<Parameter> ReadParameter(const OpDef& def, absl::string_view text) {
  const Form* form = absl::ConsumeSuffix(&text, "[][2]")  ? &kPairs
                     : absl::ConsumeSuffix(&text, "[]")   ? &kArray
                     : absl::ConsumeSuffix(&text, ":int") ? &kInteger
                                                          : &kTensor;
  const Words names = absl::StrSplit(text, '=');
  const std::string& name = names.front();

  if (const int i = IndexOf(def.inputs, names.back()); i >= 0) {
    const InputDef& input = def.inputs[i];
    if (form == &kTensor) {
      const int group = input.same_dtype_as < 0 ? i : input.same_dtype_as;
      return Parameter{
          .name = name, .form = input.list ? &kList : form, .input = i, .group = group};
    }
    if (input.list || (input.dtypes.bits & kIndices.bits) == 0) {
      return InvalidArgument(def.name, ": ", input.name, " cannot be given as C integers");
    }
    return Parameter{name, form, i};
  }

  const auto attr = std::ranges::find(def.attrs, names.back(), &AttrDef::name);
  if (attr == def.attrs.end() || form != &kTensor || !kAttributeForms.contains(attr->kind)) {
    return InvalidArgument(def.name, ": a wrapper cannot take '", names.back(), "' like this");
  }
  return Parameter{name, kAttributeForms.at(attr->kind), -1, &*attr, Spell(attr->default_value)};
}

// Makes operands of the tensors that share their dtype with another.
void FindOperands(std::vector<Parameter>& parameters) {
  std::map<int, Words> groups;
  for (const Parameter& parameter : parameters) {
    if (parameter.form == &kTensor) groups[parameter.group].push_back(parameter.name);
  }
  for (Parameter& parameter : parameters) {
    if (parameter.form != &kTensor || groups[parameter.group].size() < 2) continue;
    parameter.form = &kOperand;
    parameter.peers = groups[parameter.group];
  }
}

// Each input must be a parameter once, and so must each attribute that has no default.
Status CheckComplete(const OpDef& def, const std::vector<Parameter>& parameters) {
  for (int i = 0; i < def.inputs.size(); ++i) {
    if (std::ranges::count(parameters, i, &Parameter::input) != 1) {
      return InvalidArgument(def.name, ": the wrapper must take ", def.inputs[i].name, " once");
    }
  }
  for (const AttrDef& attr : def.attrs) {
    const bool required = attr.default_value.kind() == AttrKind::kUnset;
    if (required && std::ranges::count(parameters, &attr, &Parameter::attr) == 0) {
      return InvalidArgument(def.name, ": the wrapper must take ", attr.name);
    }
  }
  return OkStatus();
}

}  // namespace

std::string Parameter::Argument(Spelling Form::*language) const {
  return absl::StrReplaceAll((form->*language).argument, {{"$", name}});
}

StatusOr<Signature> ReadSignature(const OpDef& def) {
  Signature signature{.def = &def, .wrapped = def.wrapper != "-"};
  if (!signature.wrapped) return signature;

  const Words halves = absl::StrSplit(def.wrapper, "->");
  Words words = absl::StrSplit(halves[0], ',', absl::SkipWhitespace());
  if (words.empty()) {
    for (const InputDef& input : def.inputs) words.push_back(input.name);
    for (const AttrDef& attr : def.attrs) words.push_back(attr.name);
  }
  for (const std::string& word : words) {
    UG_ASSIGN_OR_RETURN(Parameter parameter, ReadParameter(def, absl::StripAsciiWhitespace(word)));
    signature.parameters.push_back(std::move(parameter));
  }
  UG_RETURN_IF_ERROR(CheckComplete(def, signature.parameters));
  FindOperands(signature.parameters);

  signature.counts_outputs = std::ranges::any_of(def.outputs, &OutputDef::list);
  for (const Parameter& parameter : signature.parameters) {
    const bool counts = signature.counts_outputs && parameter.attr != nullptr &&
                        parameter.attr->name == def.outputs[0].count_attr;
    if (counts || signature.counter.form == nullptr) signature.counter = parameter;
  }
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
  Words pieces = {"UG_Context* ctx,"};
  for (const Parameter& parameter : signature.parameters) {
    pieces.push_back(Message(parameter.form->c.type, " ", parameter.name, ","));
    if (parameter.form->counted) pieces.push_back(Message("int32_t num_", parameter.name, ","));
  }
  if (signature.returned < 0) pieces.emplace_back("UG_Tensor** outputs,");
  if (signature.counts_outputs) pieces.emplace_back("int32_t num_outputs,");
  pieces.push_back("UG_Status* status)" + end);
  const char* result = signature.returned < 0 ? "UG_Code" : "UG_Tensor*";
  const std::string head = Message(result, " UG_", signature.def->name, "(");
  return Fill(head, pieces, std::string(head.size(), ' '));
}

std::string Description(const Signature& op) {
  std::string prose = op.def->summary;
  for (const Parameter& parameter : op.parameters) {
    if (parameter.attr == nullptr) continue;
    if (const std::string choices = SpellChoices(*parameter.attr); !choices.empty()) {
      absl::StrAppend(&prose, " `", parameter.name, "` may be ", choices, ".");
    }
    if (parameter.form == &kArray && !parameter.default_value.empty()) {
      absl::StrAppend(&prose, " `", parameter.name, "` may be empty.");
    }
  }
  if (op.returned >= 0 || op.counts_outputs) return prose;
  return Message(prose, " Returns ", OutputNames(*op.def), ".");
}

}  // namespace ug::generate
