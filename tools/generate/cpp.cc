// The C++ wrappers: an inline function for each op.

#include "absl/strings/ascii.h"
#include "absl/strings/str_replace.h"
#include "tools/generate/binding.h"
#include "tools/generate/files.h"
#include "tools/generate/text.h"

namespace ug::generate {
namespace {

using Form = Parameter::Form;
using Words = std::vector<std::string>;

constexpr char kStart[] =
    R"(// A function for each built-in op, which runs it in the current context. The semantics are those of
// tf.raw_ops. unigrad::Op can set the attributes that these leave at their defaults.
//
// Generated from the op registry by `make generate`. Do not edit.

// clang-format off

#ifndef UNIGRAD_CPP_OPS_H_
#define UNIGRAD_CPP_OPS_H_

#include "unigrad/cpp/operand.h"
#include "unigrad/ops.h"

namespace unigrad {
)";

constexpr char kEnd[] = R"(
}  // namespace unigrad

#endif  // UNIGRAD_CPP_OPS_H_
)";

// How C++ declares a parameter, and what it passes to C, in which $ stands for the name.
struct Spelling {
  const char* type;
  const char* argument;
};

Spelling SpellAttribute(AttrKind kind) {
  switch (kind) {
    case AttrKind::kBool:
      return {"bool", "$"};
    case AttrKind::kFloat:
      return {"double", "$"};
    case AttrKind::kString:
      return {"const std::string&", "$.c_str()"};
    case AttrKind::kType:
      return {"DType", "static_cast<UG_DataType>($)"};
    case AttrKind::kInts:
      return {"Ints", "$.data(), detail::Count($)"};
    default:
      return {"int64_t", "$"};
  }
}

Spelling SpellParameter(const Signature& op, const Parameter& parameter) {
  switch (parameter.form) {
    case Form::kTensor:
      if (DTypePeers(op, parameter).empty()) return {"const Tensor&", "$.get()"};
      return {"const Operand&", "$.As(imposed).get()"};
    case Form::kList:
      return {"Span<Tensor>", "detail::Handles($).data(), detail::Count($)"};
    case Form::kInteger:
      return SpellAttribute(AttrKind::kInt);
    case Form::kArray:
      return SpellAttribute(AttrKind::kInts);
    case Form::kPairs:
      return {"Span<std::pair<int64_t, int64_t>>", "detail::Unpair($).data(), detail::Count($)"};
    default:
      return SpellAttribute(op.def->attrs[parameter.index].kind);
  }
}

// Empty for a parameter that is required.
std::string Default(const Signature& op, const Parameter& parameter) {
  if (parameter.form != Form::kAttribute) return "";
  const Attr& value = op.def->attrs[parameter.index].default_value;
  if (value.kind() == AttrKind::kUnset) return "";
  std::string text = absl::StrReplaceAll(Spell(value), {{"[", "{"}, {"]", "}"}, {",", ", "}});
  if (value.kind() != AttrKind::kType) return text;
  text[0] = absl::ascii_toupper(text[0]);
  return "DType::k" + text;
}

Words Declarations(const Signature& op) {
  Words declared(op.parameters.size());
  bool optional = true;  // Only the last parameters can have defaults.
  for (int i = static_cast<int>(declared.size()) - 1; i >= 0; --i) {
    const Parameter& parameter = op.parameters[i];
    const std::string value = Default(op, parameter);
    optional = optional && !value.empty();
    declared[i] = Message(SpellParameter(op, parameter).type, " ", parameter.name,
                          optional ? " = " + value : "");
  }
  return declared;
}

std::string Function(const Signature& op) {
  const OpDef& def = *op.def;
  std::string body;
  Words arguments = {"UG_" + def.name};
  for (const Parameter& parameter : op.parameters) {
    const Words peers = DTypePeers(op, parameter);
    const std::string imposed = Message("imposed_by_", peers.empty() ? "" : peers.front());
    if (!peers.empty() && peers.front() == parameter.name) {
      body += FillList(Message("  const DType ", imposed, " = detail::CommonDType({"), peers, "});",
                       "      ");
    }
    arguments.push_back(absl::StrReplaceAll(SpellParameter(op, parameter).argument,
                                            {{"$", parameter.name}, {"imposed", imposed}}));
  }
  std::string result = "Tensor";
  std::string runner = "Run";
  if (op.counts_outputs) {
    const Parameter& counter = OutputCounter(op);
    arguments.insert(arguments.begin(), counter.form == Form::kList
                                            ? Message("detail::Count(", counter.name, ")")
                                            : counter.name);
    result = "std::vector<Tensor>";
    runner = "RunForList";
  } else if (op.returned < 0) {
    result = Message("std::array<Tensor, ", def.outputs.size(), ">");
    runner = Message("RunForArray<", def.outputs.size(), ">");
  }
  return Message(
      FillProse("// ", Description(op), "// "),
      FillList(Message("inline ", result, " ", def.name, "("), Declarations(op), ") {", "    "),
      body, FillList(Message("  return detail::", runner, "("), arguments, ");", "      "), "}\n");
}

}  // namespace

std::string CppWrappers(const std::vector<Signature>& ops) {
  std::string text = kStart;
  for (const Signature& op : ops) {
    if (op.wrapped) absl::StrAppend(&text, "\n", Function(op));
  }
  return text + kEnd;
}

}  // namespace ug::generate
