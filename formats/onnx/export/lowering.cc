#include "formats/onnx/export/lowering.h"

#include <algorithm>

#include "absl/strings/str_join.h"
#include "core/context/registry.h"
#include "core/graph/replay.h"
#include "core/ops/geometry/sizes.h"

namespace ug::onnx::writing {
namespace {

// Whether each part of a complex result comes from the same part of the inputs alone.
bool KeepsPartsApart(const OpDef& def) {
  return def.moves() || def.updates() || def.linear || def.not_differentiable;
}

// The constant for a tensor with no elements, or else values that stand in for a refused one.
Item Placeholder(Builder& builder, const TensorSpec& spec) {
  Item item = FormOf(spec);
  for (Value& leaf : item.leaves) {
    leaf = leaf.shape.size() == 0 ? builder.Constant(*Tensor::New(leaf.dtype, leaf.shape))
                                  : builder.Declare(leaf.dtype, leaf.shape);
  }
  return item;
}

}  // namespace

Items Writer::WriteGraph(const Graph& graph, const Items& arguments) {
  Items items(graph.values.size());
  for (size_t i = 0; i < arguments.size(); ++i) {
    const int id = graph.parameters[i];
    items[id] = Conformed(arguments[i], Fuller(FormOf(graph.spec(id)), arguments[i]));
  }
  const std::vector<bool> needed = NeededNodes(graph, {}, graph.results, true);
  for (size_t n = 0; n < graph.nodes.size(); ++n) {
    const Node& node = graph.nodes[n];
    if (!needed[n] || node.op.Is(OpKind::kParameter)) continue;
    Items inputs;
    for (const int id : node.inputs) inputs.push_back(items[id]);
    const Items outputs = WriteNode(graph, node, inputs);
    for (size_t i = 0; i < node.outputs.size(); ++i) {
      const TensorSpec& spec = graph.spec(node.outputs[i]);
      const bool given = i < outputs.size() && spec.shape.size() != 0;
      items[node.outputs[i]] = given ? Conformed(outputs[i], Fuller(FormOf(spec), outputs[i]))
                                     : Placeholder(builder_, spec);
    }
  }
  Items results;
  for (const int id : graph.results) {
    if (id != kNoValue) results.push_back(items[id]);
  }
  return results;
}

// Returns nothing for a node that is refused, or whose outputs have no elements.
Items Writer::WriteNode(const Graph& graph, const Node& node, const Items& inputs) {
  const OpDef& def = node.op.def();
  const auto is_empty = [&](int id) { return graph.spec(id).shape.size() == 0; };
  if (!IsStateful(node.op) && std::ranges::all_of(node.outputs, is_empty)) return {};
  const Rule* rule = RuleTable::Get().Find(def);
  if (rule == nullptr) {
    Refuse(node.op, def.expand   ? "it needs a rank or size that depends on the run"
                    : def.custom ? "custom"
                                 : "ONNX has no such op");
    return {};
  }
  const bool by_parts = !rule->whole && IsComplex(graph.spec(node.outputs[0]).dtype);
  if (by_parts && !KeepsPartsApart(def)) {
    Refuse(node.op, "of complex numbers");
    return {};
  }
  Items outputs;
  for (int part = 0; part <= int{by_parts}; ++part) {
    Lowering l(*this, graph, node, inputs, part);
    rule->lower(l);
    if (l.refused()) return {};
    if (part == 0) outputs = l.outputs();
    for (size_t i = 0; part == 1 && i < outputs.size(); ++i) {
      outputs[i].leaves.push_back(l.outputs()[i].leaves[0]);
    }
  }
  return outputs;
}

Status Writer::status() const {
  std::vector<std::string> groups;
  groups.reserve(refused_.size());
  for (const auto& [reason, ops] : refused_) {
    groups.push_back(Message(absl::StrJoin(ops, ", "), " (", reason, ")"));
  }
  if (groups.empty()) return OkStatus();
  return absl::UnimplementedError("these ops cannot be written: " + absl::StrJoin(groups, "; "));
}

int Lowering::Rank(int i) {
  if (input(i).shape.ranked()) return input(i).shape.rank();
  Refuse("the rank of an input depends on the run");
  return kMaxRank;
}

Dims Lowering::Ints(int i) {
  if (input(i).known) return input(i).known->Ints();
  Refuse(Message(op().def().InputFor(i, num_inputs()).name, " depends on the run"));
  return {0};
}

int Lowering::Axis(int i, int rank) { return WrapAxis(Ints(i)[0], rank); }

void Lowering::Require(const Value& holds, const char* complaint) const {
  builder().Require(Everywhere(holds), Message(op().type(), ": ", complaint));
}

Value Lowering::Refuse(const std::string& reason) {
  if (!std::exchange(refused_, true)) writer_.Refuse(op(), reason);
  return Int(0);
}

const RuleTable& RuleTable::Get() {
  static const RuleTable& table = *new RuleTable;
  return table;
}

RuleTable::RuleTable() {
  for (const auto add : {AddControlRules, AddElementwiseRules, AddFourierRules, AddFunctionRules,
                         AddIndexingRules, AddLayoutRules, AddListRules, AddRandomRules,
                         AddReductionRules, AddSlicingRules, AddWindowRules}) {
    add(*this);
  }
}

const Rule* RuleTable::Find(const OpDef& def) const {
  const auto found = rules_.find(&def);
  return found != rules_.end() ? &found->second : nullptr;
}

Rule& RuleTable::At(const std::string& op) { return rules_[&BuiltinOp(op.c_str())]; }

void RuleTable::Add(const std::string& op, Value (*formula)(const Value&)) {
  At(op).lower = [formula](Lowering& l) { l.Output(formula(l.input(0))); };
}

void RuleTable::Add(const std::string& op, Value (*formula)(const Value&, const Value&)) {
  At(op).lower = [formula](Lowering& l) { l.Output(formula(l.input(0), l.input(1))); };
}

void RuleTable::Add(const std::string& op, Value (*lower)(Lowering&)) {
  At(op).lower = [lower](Lowering& l) { l.Output(lower(l)); };
}

void RuleTable::AddMany(const std::string& op, void (*lower)(Lowering&)) { At(op) = {lower}; }

void RuleTable::AddWhole(const std::string& op, void (*lower)(Lowering&)) {
  At(op) = {lower, true};
}

void RuleTable::Leave(const std::string& op, const char* reason) {
  At(op) = {[reason](Lowering& l) { l.Refuse(reason); }, true};
}

}  // namespace ug::onnx::writing
