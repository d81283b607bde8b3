// The C++ wrappers: an inline function for each op.

#include "absl/strings/ascii.h"
#include "absl/strings/str_replace.h"
#include "tools/generate/files.h"

namespace ug::generate {
namespace {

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

// Empty for a parameter that is required.
std::string Default(const Parameter& parameter) {
  std::string text =
      absl::StrReplaceAll(parameter.default_value, {{"[", "{"}, {"]", "}"}, {",", ", "}});
  if (text.empty() || parameter.form != &kType) return text;
  text[0] = absl::ascii_toupper(text[0]);
  return "DType::k" + text;
}

Words Declarations(const Signature& op) {
  Words declared(op.parameters.size());
  bool optional = true;  // Only the last parameters can have defaults.
  for (int i = static_cast<int>(declared.size()) - 1; i >= 0; --i) {
    const Parameter& parameter = op.parameters[i];
    const std::string value = Default(parameter);
    optional = optional && !value.empty();
    declared[i] =
        Message(parameter.form->cpp.type, " ", parameter.name, optional ? " = " + value : "");
  }
  return declared;
}

std::string Function(const Signature& op) {
  const OpDef& def = *op.def;
  std::string body;
  Words arguments = {"UG_" + def.name};
  for (const Parameter& parameter : op.parameters) {
    const Words& peers = parameter.peers;
    const std::string imposed = Message("imposed_by_", peers.empty() ? "" : peers.front());
    if (!peers.empty() && peers.front() == parameter.name) {
      body += FillList(Message("  const DType ", imposed, " = detail::CommonDType({"), peers, "});",
                       "      ");
    }
    arguments.push_back(absl::StrReplaceAll(parameter.form->cpp.argument,
                                            {{"$", parameter.name}, {"imposed", imposed}}));
  }
  std::string result = "Tensor";
  std::string runner = "Run";
  if (op.counts_outputs) {
    arguments.insert(arguments.begin(), op.counter.form == &kList
                                            ? Message("detail::Count(", op.counter.name, ")")
                                            : op.counter.name);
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
