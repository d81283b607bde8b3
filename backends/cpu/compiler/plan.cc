#include "backends/cpu/compiler/plan.h"

#include "backends/cpu/compiler/frame.h"
#include "core/tensor/workspace_claims.h"

namespace ug {
namespace {

std::string Places(const std::vector<Place>& places) {
  std::string text;
  for (const Place& place : places) {
    absl::StrAppend(
        &text, text.empty() ? "" : ", ",
        place.slot == kArenaSlot ? "arena" : Message("t", place.slot),
        place.offset != 0 || place.slot == kArenaSlot ? Message("+", place.offset) : "");
  }
  return text;
}

}  // namespace

Plan::Plan() = default;

Plan::~Plan() {
  delete idle_.load();
  DropWorkspaceClaim(arena_bytes_);
}

Status Plan::Run(Evaluator& evaluator, absl::Span<TensorRef> arguments, Outputs& results) const {
  return Frame::Lease(*this)->Run(evaluator, arguments, Frame::Arguments::kTake, results);
}

std::string Plan::ToString(const std::string& indent) const {
  std::string text = Message(indent, "plan ", graph_->name, ": ", instructions_.size(),
                             " instructions, arena of ", arena_bytes_, " bytes\n");
  for (const Instruction& instruction : instructions_) {
    const Node& node = *instruction.node;
    absl::StrAppend(&text, indent, "  ", Places(instruction.outputs), " = ",
                    instruction.step != nullptr ? instruction.step->description : node.op.type(),
                    " ", Places(instruction.inputs));
    for (const int id : node.outputs) absl::StrAppend(&text, " : ", ug::ToString(graph_->spec(id)));
    text += instruction.kind == Instruction::Kind::kEager ? " (op by op)\n" : "\n";
    if (instruction.first)
      text += instruction.first->ToString(indent + "    ") +
              instruction.second->ToString(indent + "    ");
  }
  return text;
}

}  // namespace ug
