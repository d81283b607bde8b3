// The Rust wrappers: a function for each op, and a method for each elementwise one.

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "tools/generate/binding.h"
#include "tools/generate/files.h"
#include "tools/generate/text.h"

namespace ug::generate {
namespace {

using Form = Parameter::Form;
using Words = std::vector<std::string>;

constexpr char kStart[] =
    R"(//! A function for each built-in op, which runs it in the current context. The semantics are those
//! of `tf.raw_ops`. [`Op`](crate::Op) can set the attributes that these leave at their defaults.

// Generated from the op registry by `make generate`. Do not edit.

#![allow(clippy::too_many_arguments)]

use crate::current::context;
use crate::ffi::{array, c_string, count, fixed_outputs, outputs};
use crate::op::output_count;
use crate::{DType, Operand, Result, Tensor, Tree};
)";

// These have an operator, or a method that is written by hand.
constexpr const char* kWithoutMethod[] = {"AddV2",      "Cast",       "ClipByValue",  "Div",
                                          "LogicalAnd", "LogicalNot", "LogicalOr",    "Mul",
                                          "Identity",   "Neg",        "StopGradient", "OnesLike",
                                          "SelectV2",   "Sub",        "RealDiv",      "ZerosLike"};

// Those that could be an op's name.
constexpr const char* kKeywords[] = {"const", "if", "loop", "match", "mod", "where", "while"};

// "mat_mul", "conv2d_backprop_input", "top_k_v2", "conv_nd", "l2_loss", "lrn", "r#where".
std::string Identifier(const std::string& name) {
  std::string text;
  for (int i = 0; i < name.size(); ++i) {
    if (i > 0 && absl::ascii_isupper(name[i])) {
      const bool ends_acronym = std::all_of(name.begin() + i - 1, name.end(), absl::ascii_isupper);
      const bool is_unit = absl::ascii_isdigit(name[i - 1]) && !absl::ascii_islower(name[i + 1]);
      if (!ends_acronym && !is_unit) text += '_';
    }
    text += absl::ascii_tolower(name[i]);
  }
  return std::ranges::count(kKeywords, text) > 0 ? "r#" + text : text;
}

// How Rust declares a parameter, and what it passes to C, in which $ stands for the name.
struct Spelling {
  const char* type;
  const char* argument;
};

Spelling SpellParameter(const Signature& op, const Parameter& parameter) {
  constexpr Spelling kInteger = {"i64", "$"};
  constexpr Spelling kArray = {"&[i64]", "$.as_ptr(), count($.len())"};
  switch (parameter.form) {
    case Form::kTensor:
      return {DTypePeers(op, parameter).empty() ? "&Tensor" : "impl Operand", "$.as_raw()"};
    case Form::kList:
      return {"impl Tree", "array(&$), count($.len())"};
    case Form::kInteger:
      return kInteger;
    case Form::kArray:
      return kArray;
    case Form::kPairs:
      return {"&[[i64; 2]]", "$.as_ptr().cast(), count($.len())"};
    case Form::kAttribute:
      break;
  }
  switch (op.def->attrs[parameter.index].kind) {
    case AttrKind::kBool:
      return {"bool", "$.into()"};
    case AttrKind::kFloat:
      return {"f64", "$"};
    case AttrKind::kString:
      return {"&str", "c_string($)?.as_ptr()"};
    case AttrKind::kType:
      return {"DType", "$ as i32"};
    case AttrKind::kInts:
      return kArray;
    default:
      return kInteger;
  }
}

// The statements that turn lists and operands into tensors.
std::string Conversions(const Signature& op) {
  std::string text;
  for (const Parameter& parameter : op.parameters) {
    const std::string& name = parameter.name;
    if (parameter.form == Form::kList)
      text += Message("    let ", name, " = ", name, ".tensors();\n");
    const Words peers = DTypePeers(op, parameter);
    if (peers.empty() || peers.front() != name) continue;
    Words pieces;
    for (const std::string& peer : peers) pieces.push_back(peer + ".imposed_dtype()");
    text += FillList("    let imposed = [", pieces, "];", "        ");
    text += "    let imposed = imposed.into_iter().flatten().next();\n";
    for (const std::string& peer : peers) {
      absl::StrAppend(&text, "    let ", peer, " = ", peer, ".into_tensor(imposed)?;\n");
    }
  }
  return text;
}

Words Declarations(const Signature& op) {
  Words declared;
  for (const Parameter& parameter : op.parameters) {
    declared.push_back(Message(parameter.name, ": ", SpellParameter(op, parameter).type));
  }
  return declared;
}

std::string Comment(const Signature& op, const std::string& indent) {
  const std::string prose = absl::StrReplaceAll(
      Description(op), {{"[", "\\["}, {"]", "\\]"}, {"<", "\\<"}, {">", "\\>"}, {"*", "\\*"}});
  return FillProse(indent + "/// ", prose, indent + "/// ");
}

std::string Function(const Signature& op) {
  const OpDef& def = *op.def;
  Words arguments = {"context()?"};
  for (const Parameter& parameter : op.parameters) {
    arguments.push_back(
        absl::StrReplaceAll(SpellParameter(op, parameter).argument, {{"$", parameter.name}}));
  }
  std::string result = "Tensor";
  std::string body = Conversions(op);
  std::string head = "make!";
  std::string tail = ")).map(Tensor)";
  if (op.returned < 0) {
    arguments.emplace_back("results");
    result = Message("[Tensor; ", def.outputs.size(), "]");
    head = "fixed_outputs(|results| call!";
    tail = ")))";
  }
  if (op.counts_outputs) {
    const Parameter& counter = OutputCounter(op);
    const std::string length = counter.form == Form::kList
                                   ? counter.name + ".len()"
                                   : Message("output_count(", counter.name, ")");
    absl::StrAppend(&body, "    let length = ", length, ";\n");
    arguments.emplace_back("count(length)");
    result = "Vec<Tensor>";
    head = "outputs(length, |results| call!";
  }
  return Message(
      Comment(op, ""), "#[doc(alias = \"", def.name, "\")]\n",
      FillList(Message("pub fn ", Identifier(def.name), "("), Declarations(op),
               Message(") -> Result<", result, "> {"), "        "),
      body, FillList(Message("    ", head, "(UG_", def.name, "("), arguments, tail, "        "),
      "}\n");
}

bool HasMethod(const Signature& op) {
  return op.wrapped && op.def->elementwise() && op.parameters.front().form == Form::kTensor &&
         std::ranges::count(kWithoutMethod, op.def->name) == 0;
}

std::string Method(const Signature& op) {
  const std::string name = Identifier(op.def->name);
  Words declared = Declarations(op);
  declared.front() = "&self";
  Words arguments;
  for (const Parameter& parameter : op.parameters) arguments.push_back(parameter.name);
  arguments.front() = "self";
  return Message(Comment(op, "    "),
                 FillList(Message("    pub fn ", name, "("), declared, ") -> Result<Tensor> {",
                          "            "),
                 "        ", name, "(", absl::StrJoin(arguments, ", "), ")\n    }\n");
}

}  // namespace

std::string RustWrappers(const std::vector<Signature>& ops) {
  std::string text = kStart;
  Words methods;
  for (const Signature& op : ops) {
    if (op.wrapped) absl::StrAppend(&text, "\n", Function(op));
    if (HasMethod(op)) methods.push_back(Method(op));
  }
  return Message(
      text, "\n/// The elementwise ops, with the tensor as their first operand.\nimpl Tensor {\n",
      absl::StrJoin(methods, "\n"), "}\n");
}

}  // namespace ug::generate
