// The Python wrappers, laid out as `ruff format` would.

#include <algorithm>

#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "tools/generate/files.h"

namespace ug::generate {
namespace {

constexpr char kStart[] =
    R"("""A function for each built-in op, with the name and semantics of `tf.raw_ops`.

Operands that must share a dtype are promoted to one. `unigrad.execute` runs any op by name, and
can set the attributes that these leave at their defaults.

Generated from the op registry by `make generate`. Do not edit.
"""

from collections.abc import Sequence

from unigrad._dtypes import DTypeLike, code_of, float32, int32, int64
from unigrad._library import lib
from unigrad._operands import apply, apply_many, counted, handles, operand, pairs, unify, unify_all
from unigrad._tensor import ArrayLike, Tensor
)";

// `head`, `items` with commas between them, and `tail`: on one line, on three, or an item a line.
std::string Bracket(const std::string& indent, const std::string& head, const Words& items,
                    const std::string& tail) {
  const std::string joined = absl::StrJoin(items, ", ");
  const std::string line = Message(indent, head, joined, tail);
  if (line.size() <= kColumns) return line + "\n";
  const std::string inner = indent + "    ";
  const std::string body =
      inner.size() + joined.size() <= kColumns ? joined : absl::StrJoin(items, ",\n" + inner) + ",";
  return Message(indent, head, "\n", inner, body, "\n", indent, tail, "\n");
}

std::string Docstring(const std::string& summary) {
  const std::string prose = absl::StrReplaceAll(summary, {{"\\", "\\\\"}});
  const std::string line = Message(R"(    """)", prose, R"(""")");
  if (line.size() <= kColumns) return line + "\n";
  const std::string filled = FillProse(R"(    """)", prose, "    ");
  if (std::ranges::count(filled, '\n') > 1) return filled + "    \"\"\"\n";
  // It is only the closing quotes that do not fit, so the last word goes down with them.
  const size_t gap = filled.rfind(' ');
  return Message(filled.substr(0, gap), "\n   ", filled.substr(gap), "    \"\"\"\n");
}

// Empty for a parameter that is required.
std::string Default(const Parameter& parameter) {
  if (parameter.form == &kString) return parameter.default_value;
  return absl::StrReplaceAll(
      parameter.default_value,
      {{"true", "True"}, {"false", "False"}, {"[", "("}, {"]", ")"}, {",", ", "}});
}

// The statements that turn the operands into tensors. `weak` gets the expression that says whether
// the result is weakly typed: it is if the data operands are, unless an attribute names a dtype.
std::string Conversions(const Signature& op, std::string& weak) {
  const OpDef& def = *op.def;
  const bool typed = std::ranges::count(op.parameters, &kType, &Parameter::form) > 0;
  std::string text;
  for (int group = 0; group < def.inputs.size(); ++group) {
    Words names;
    for (const Parameter& parameter : op.parameters) {
      if (parameter.group == group) names.push_back(parameter.name);
    }
    if (names.empty()) continue;
    const InputDef& input = def.inputs[group];
    const bool decides = weak.empty() && !typed && input.differentiable;
    const std::string all = absl::StrJoin(names, ", ");
    const char* flag = decides ? "weak" : "_";
    if (input.list && input.count_attr.empty()) {
      absl::StrAppend(&text, "    ", all, " = [operand(value) for value in ", all, "]\n");
    } else if (names.size() == 1 && !input.list) {
      const char* only_int32 = input.dtypes.bits == DTypeSet{DType::kInt32}.bits ? ", int32" : "";
      absl::StrAppend(&text, "    ", all, " = operand(", all, only_int32, ")\n");
      if (decides) weak = all + "._weak";
    } else {
      const std::string call = input.list ? Message(all, ", ", flag, " = unify_all(", all)
                               : names.size() > 2
                                   ? Message("(", all, "), ", flag, " = unify_all((", all, ")")
                                   : Message(all, ", ", flag, " = unify(", all);
      const size_t open = call.find('(', call.find('=')) + 1;
      text += Bracket("    ", call.substr(0, open), {call.substr(open)}, ")");
      if (decides) weak = flag;
    }
  }
  if (weak.empty()) weak = "False";
  return text;
}

std::string Wrapper(const Signature& op) {
  const OpDef& def = *op.def;
  std::string weak;
  const std::string conversions = Conversions(op, weak);
  Words declared;
  Words arguments = {"lib.UG_" + def.name, weak};
  // Nothing that is required may follow a default, unless it is passed by keyword.
  bool optional_seen = false;
  for (const Parameter& parameter : op.parameters) {
    const bool optional = !parameter.default_value.empty();
    if (!optional && optional_seen && std::ranges::count(declared, "*") == 0) {
      declared.emplace_back("*");
    }
    optional_seen |= optional;
    declared.push_back(Message(parameter.name, ": ", parameter.form->python.type,
                               optional ? " = " : "", Default(parameter)));
    arguments.push_back(parameter.Argument(&Form::python));
  }

  const bool many = op.returned < 0;
  if (op.counts_outputs) {
    arguments.push_back(op.counter.form == &kList ? Message("count=len(", op.counter.name, ")")
                                                  : "count=" + op.counter.name);
  } else if (many) {
    arguments.push_back(Message("fixed=", def.outputs.size()));
  }
  return Message(Bracket("", Message("def ", def.name, "("), declared,
                         many ? ") -> list[Tensor]:" : ") -> Tensor:"),
                 Docstring(def.summary), conversions,
                 Bracket("    ", many ? "return apply_many(" : "return apply(", arguments, ")"));
}

}  // namespace

std::string PythonWrappers(const std::vector<Signature>& ops) {
  std::string text = kStart;
  for (const Signature& op : ops) {
    if (op.wrapped) absl::StrAppend(&text, "\n\n", Wrapper(op));
  }
  return text;
}

}  // namespace ug::generate
