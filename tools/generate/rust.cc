// The Rust wrappers: a function for each op, and a method for each elementwise one.

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "tools/generate/files.h"

namespace ug::generate {
namespace {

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

// "mat_mul", "conv2d_backprop_input", "top_k_v2", "conv_nd", "l2_loss", "lrn", "fft2d", "r#where".
std::string Identifier(const std::string& name) {
  const bool has_words = std::ranges::any_of(name, absl::ascii_islower);
  std::string text;
  for (int i = 0; i < name.size(); ++i) {
    if (i > 0 && has_words && absl::ascii_isupper(name[i])) {
      const bool ends_acronym = std::all_of(name.begin() + i - 1, name.end(), absl::ascii_isupper);
      const bool is_unit = absl::ascii_isdigit(name[i - 1]) && !absl::ascii_islower(name[i + 1]);
      if (!ends_acronym && !is_unit) text += '_';
    }
    text += absl::ascii_tolower(name[i]);
  }
  return std::ranges::count(kKeywords, text) > 0 ? "r#" + text : text;
}

// The statements that turn lists and operands into tensors.
std::string Conversions(const Signature& op) {
  std::string text;
  for (const Parameter& parameter : op.parameters) {
    const std::string& name = parameter.name;
    if (parameter.form == &kList) text += Message("    let ", name, " = ", name, ".tensors();\n");
    const Words& peers = parameter.peers;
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
    declared.push_back(Message(parameter.name, ": ", parameter.form->rust.type));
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
    arguments.push_back(parameter.Argument(&Form::rust));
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
    const std::string length = op.counter.form == &kList
                                   ? op.counter.name + ".len()"
                                   : Message("output_count(", op.counter.name, ")");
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
  return op.wrapped && op.def->elementwise() && op.parameters[0].group >= 0 &&
         op.parameters[0].form != &kList && std::ranges::count(kWithoutMethod, op.def->name) == 0;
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
