// The typed C wrappers: their header and their source.

#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "tools/generate/files.h"

namespace ug::generate {
namespace {

constexpr char kHeaderStart[] =
    R"(/* A typed wrapper for each built-in op, in the order of their names. Semantics are those of
 * tf.raw_ops; docs/ops.md lists dtypes and attributes, and UG_Execute can set those that a wrapper
 * leaves at their defaults.
 *
 * Arguments are borrowed. The context's scope owns the results, or else the caller. A wrapper may
 * be called from any thread that may use its context. An array comes with its count, and may be
 * NULL if that is 0. For an attribute with a default, a NULL string or an empty array means that
 * default.
 *
 * Generated from the op registry by `make generate`. Do not edit. */

/* clang-format off */

#ifndef UNIGRAD_OPS_H_
#define UNIGRAD_OPS_H_

#include "unigrad/types.h"

#ifdef __cplusplus
extern "C" {
#endif
)";

constexpr char kHeaderEnd[] = R"(
#ifdef __cplusplus
}
#endif

#endif /* UNIGRAD_OPS_H_ */
)";

constexpr char kSourceStart[] =
    R"(// Generated from the op registry by `make generate`. Do not edit.

// clang-format off

#include "unigrad/ops.h"

#include "c_api/wrapper.h"

namespace ug::c {
extern "C" {
)";

constexpr char kSourceEnd[] = R"(
}  // extern "C"
}  // namespace ug::c
)";

// What a caller must know of a parameter beyond its name and type.
std::string Remark(const OpDef& def, const Parameter& parameter) {
  const AttrDef* attr = parameter.attr;
  const std::string& declared = attr != nullptr ? attr->name : def.inputs[parameter.input].name;
  Words facts;
  if (declared != parameter.name) facts.push_back(Message("is the op's `", declared, "`"));
  if (parameter.form == &kPairs) {
    facts.push_back(Message("holds `num_", parameter.name, "` pairs"));
  }
  if (attr != nullptr && !SpellChoices(*attr).empty())
    facts.push_back("may be " + SpellChoices(*attr));
  if (!parameter.default_value.empty() && parameter.form != &kBool) {
    facts.push_back("has the default " + parameter.default_value);
  }
  if (facts.empty()) return "";
  return Message(" `", parameter.name, "` ", absl::StrJoin(facts, " and "), ".");
}

std::string Comment(const Signature& op) {
  const OpDef& def = *op.def;
  std::string prose = def.summary;
  for (const Parameter& parameter : op.parameters) prose += Remark(def, parameter);
  if (op.counts_outputs) {
    prose += " `num_outputs` must be the number of results.";
  } else if (op.returned < 0) {
    absl::StrAppend(&prose, " `outputs` gets ", def.outputs.size(), " tensors: ", OutputNames(def),
                    ".");
  } else if (def.outputs.size() > 1) {
    absl::StrAppend(&prose, " Returns `", def.outputs[op.returned].name, "`.");
  }
  return FillProse("/* ", absl::StrReplaceAll(prose, {{"*/", "* /"}, {"/*", "/ *"}}) + " */",
                   " * ");
}

// The initialiser of a Setting of c_api/wrapper.h.
std::string Setting(const Parameter& parameter) {
  const std::string count = parameter.form->counted ? ", num_" + parameter.name : "";
  return Message("{\"", parameter.attr->name, "\", ", parameter.name, count, "}");
}

// Appends `items` in braces, and then `end`.
void AppendList(Words items, const char* end, Words& pieces) {
  if (items.empty()) items.emplace_back();
  items.front().insert(0, "{");
  for (std::string& item : items) {
    pieces.push_back(item + (&item == &items.back() ? Message("}", end) : ","));
  }
}

std::string Body(const Signature& op) {
  const OpDef& def = *op.def;
  Words operands(def.inputs.size());
  Words settings;
  for (const Parameter& parameter : op.parameters) {
    if (parameter.attr != nullptr) settings.push_back(Setting(parameter));
    if (parameter.input >= 0) operands[parameter.input] = parameter.Argument(&Form::c);
  }
  Words pieces = {"ctx,", Message("{Def<\"", def.name, "\">,")};
  AppendList(operands, ",", pieces);
  AppendList(settings, "},", pieces);
  const std::string count = op.counts_outputs ? "num_outputs" : Message(def.outputs.size());
  pieces.push_back((op.returned < 0 ? "outputs, " + count : Message(op.returned)) + ", status);");
  const std::string head = op.returned < 0 ? "  return RunForAll(" : "  return RunForOne(";
  return Fill(head, pieces, std::string(head.size(), ' '));
}

}  // namespace

std::string WrapperHeader(const std::vector<Signature>& ops) {
  std::string text = kHeaderStart;
  for (const Signature& op : ops) {
    if (op.wrapped) absl::StrAppend(&text, "\n", Comment(op), Prototype(op, ";"));
  }
  return text + kHeaderEnd;
}

std::string WrapperSource(const std::vector<Signature>& ops) {
  std::string text = kSourceStart;
  for (const Signature& op : ops) {
    if (op.wrapped) absl::StrAppend(&text, "\n", Prototype(op, " {"), Body(op), "}\n");
  }
  return text + kSourceEnd;
}

}  // namespace ug::generate
