// The op reference, docs/ops.md.

#include "absl/strings/ascii.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "tools/generate/files.h"

namespace ug::generate {
namespace {

constexpr char kIntroduction[] = R"(# Ops

<!-- Generated from the op registry by `make generate`. Do not edit. -->

Names, attributes and semantics are those of TensorFlow's `tf.raw_ops`. Most ops have a typed wrapper
in `<unigrad/ops.h>`, shown here. `UG_NewOp` and `UG_Execute` run an op by name, with its inputs in
the order of its table and with any of its attributes. Inputs that share a type attribute, such as
`T`, must have the same dtype; those attributes are inferred. Every gradient is made of ops that have
gradients themselves, so derivatives of any order follow.

)";

const char* GradientNote(const OpDef& def) {
  if (def.not_differentiable) return "No gradient flows back.";
  if (def.gradient || def.record) return "Differentiable.";
  if (def.expand) return "Differentiable through the ops that it expands to.";
  return "Asking for its gradient is an error.";
}

std::string Table(const OpDef& def) {
  std::string text = "| Name | Role | Values | Notes |\n|---|---|---|---|\n";
  const auto row = [&](const std::string& name, const std::string& role, const std::string& values,
                       const Words& notes) {
    text += Message("| `", name, "` | ", role, " | ", values, " | ", absl::StrJoin(notes, ", "),
                    " |\n");
  };
  for (const InputDef& input : def.inputs) {
    Words notes;
    if (!input.type_attr.empty()) notes.push_back(Message("`", input.type_attr, "`"));
    if (!input.differentiable) notes.emplace_back("gets no gradient");
    row(input.name, input.list ? "list of inputs" : "input", Spell(input.dtypes), notes);
  }
  for (const AttrDef& attr : def.attrs) {
    const std::string choices = SpellChoices(attr);
    const bool required = attr.default_value.kind() == AttrKind::kUnset;
    row(attr.name, "attribute", choices.empty() ? NameOf(attr.kind) : choices,
        {required ? "required" : Message("default `", Spell(attr.default_value), "`")});
  }
  return text;
}

std::string Section(const Signature& op) {
  const OpDef& def = *op.def;
  Words outputs;
  outputs.reserve(def.outputs.size());
  for (const OutputDef& output : def.outputs) {
    outputs.push_back(Message(output.list ? "the list `" : "`", output.name, "`"));
  }
  // In a formula, * would start emphasis and < a tag.
  std::string prose = absl::StrReplaceAll(def.summary, {{"*", "\\*"}, {"<", "\\<"}});
  absl::StrAppend(&prose, " Returns ", absl::StrJoin(outputs, ", "), ". ", GradientNote(def),
                  def.stateful ? " Stateful." : "");
  std::string text = Message("\n## ", def.name, "\n\n", FillProse("", prose, ""));
  if (op.wrapped) absl::StrAppend(&text, "\n```c\n", Prototype(op, ";"), "```\n");
  if (!def.inputs.empty() || !def.attrs.empty()) absl::StrAppend(&text, "\n", Table(def));
  return text;
}

}  // namespace

std::string OpReference(const std::vector<Signature>& ops) {
  Words links;
  std::string sections;
  for (const Signature& op : ops) {
    links.push_back(Message("[", op.def->name, "](#", absl::AsciiStrToLower(op.def->name), ")"));
    sections += Section(op);
  }
  return kIntroduction + Fill("", links, "") + sections;
}

}  // namespace ug::generate
