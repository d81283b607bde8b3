#include "backends/stablehlo/lowering.h"

#include "core/context/registry.h"

namespace ug::hlo {

Value Lowering::input(int i) const {
  const Value x = item(i).value;
  return Convert(x, Computed(x.dtype));
}

Values Lowering::inputs(int first, int end) const {
  Values values;
  for (int i = first; i < end; ++i) values.push_back(input(i));
  return values;
}

void Lowering::Require(const Value& holds, const std::string& otherwise) const {
  writer_.Require(holds, {Message(op().type(), ": ", otherwise)});
}

void Lowering::RequireIndices(const Value& indices, int64_t size) const {
  if (Range{0, size - 1}.Covers(indices.fact.range)) return;
  const Value wide = size > INT32_MAX ? Convert(indices, DType::kInt64) : indices;
  Require((wide >= 0) & (wide < static_cast<double>(size)),
          Message("an index is outside [0, ", size, ")"));
}

Item Lowering::Refuse(const std::string& reason) {
  Check(absl::UnimplementedError(Message(op().type(), " runs on the host: ", reason)));
  return {};
}

bool Lowering::Check(const Status& status) {
  status_.Update(status);
  return status.ok();
}

const RuleTable& RuleTable::Get() {
  static const RuleTable& table = *new RuleTable;
  return table;
}

const Rule* RuleTable::Find(const OpDef& def) const {
  const auto found = rules_.find(&def);
  return found != rules_.end() ? &found->second : nullptr;
}

Rule& RuleTable::At(const std::string& op) {
  const OpDef& def = BuiltinOp(op.c_str());
  return rules_[&def] = {.widens = !def.moves()};
}

Rule& RuleTable::Add(const std::string& op, std::function<Item(Lowering&)> lower) {
  return AddMany(op, [lower = std::move(lower)](Lowering& l) { l.Output(lower(l)); });
}

Rule& RuleTable::AddMany(const std::string& op, std::function<void(Lowering&)> lower) {
  Rule& rule = At(op);
  rule.lower = std::move(lower);
  return rule;
}

void RuleTable::Leave(const std::string& op, const char* reason) { At(op).reason = reason; }

}  // namespace ug::hlo
