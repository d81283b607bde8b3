#include "formats/graphdef/import/translation.h"

#include "absl/strings/str_split.h"
#include "formats/graphdef/format/codec.h"

namespace ug::graphdef {
namespace {

using Kind = AttrValue::Kind;

constexpr std::pair<std::string_view, std::string_view> kRenamings[] = {
    {"AccumulateNV2", "AddN"},
    {"Add", "AddV2"},
    {"BatchMatMul", "BatchMatMulV2"},
    {"BiasAddV1", "BiasAdd"},
    {"CheckNumericsV2", "CheckNumerics"},
    {"ControlTrigger", "NoOp"},
    {"DebugGradientIdentity", "Identity"},
    {"DeepCopy", "Identity"},
    {"FusedBatchNorm", "FusedBatchNormV3"},
    {"FusedBatchNormV2", "FusedBatchNormV3"},
    {"GuaranteeConst", "Identity"},
    {"Inv", "Reciprocal"},
    {"PlaceholderV2", "Placeholder"},
    {"RefEnter", "Enter"},
    {"RefExit", "Exit"},
    {"RefIdentity", "Identity"},
    {"RefMerge", "Merge"},
    {"RefNextIteration", "NextIteration"},
    {"RefSwitch", "Switch"},
    {"Rint", "Round"},
    {"Snapshot", "Identity"},
    {"StatefulPartitionedCall", "PartitionedCall"},
    {"StatelessCase", "Case"},
    {"StatelessIf", "If"},
    {"StatelessWhile", "While"},
    {"_Arg", "Placeholder"},
    {"_Retval", "Identity"},
};

// Unset for a value that no attribute of ours can hold.
Attr ToAttr(const AttrValue& value) {
  if (value.list) {
    const bool ints = value.kind == Kind::kInt || value.kind == Kind::kNone;
    return ints ? Attr(Dims(value.ints.begin(), value.ints.end())) : Attr();
  }
  switch (value.kind) {
    case Kind::kBool:
      return value.ints[0] != 0;
    case Kind::kInt:
      return value.ints[0];
    case Kind::kType:
      return static_cast<DType>(value.ints[0]);
    case Kind::kFloat:
      return double{value.real};
    case Kind::kString:
      return value.strings[0];
    default:
      return {};
  }
}

// These only pass on a tensor of a dtype that we lack. That is either a widened constant, or the
// output of a node that is unsupported itself.
bool Tolerates(std::string_view op, const Attribute& attribute) {
  if (op == "Cast") return attribute.first != "DstT";
  return op == "Identity" || op == "IdentityN" || op == "Assert" || op == "Print" ||
         op == "CheckNumerics" || op == "EnsureShape" || op == "PreventGradient";
}

Status CheckDTypes(std::string_view op, const NodeDef& node) {
  for (const Attribute& attribute : node.attrs) {
    if (attribute.second.kind != Kind::kType || attribute.first.starts_with('_')) continue;
    for (const int64_t dtype : attribute.second.ints) {
      if (kAnyDType.contains(static_cast<DType>(dtype)) || Tolerates(op, attribute)) continue;
      return absl::UnimplementedError(Message("unigrad has no dtype ", TensorFlowName(dtype)));
    }
  }
  return OkStatus();
}

// How a file holds an attribute of ours.
Kind StoredKind(AttrKind kind) {
  switch (kind) {
    case AttrKind::kBool:
      return Kind::kBool;
    case AttrKind::kInt:
    case AttrKind::kInts:
      return Kind::kInt;
    case AttrKind::kFloat:
      return Kind::kFloat;
    case AttrKind::kString:
      return Kind::kString;
    case AttrKind::kType:
      return Kind::kType;
    default:
      return Kind::kTensor;
  }
}

}  // namespace

Expr Translation::input(int i) {
  if (i >= 0 && i < num_inputs()) return {*this, inputs_[i]};
  return Fail(InvalidArgument("it has only ", num_inputs(), " inputs"));
}

std::vector<Expr> Translation::inputs(int first) {
  std::vector<Expr> rest;
  for (int i = first; i < num_inputs(); ++i) rest.push_back(input(i));
  return rest;
}

std::vector<const NodeDef*> Translation::Producers() const {
  std::vector<const NodeDef*> nodes;
  nodes.reserve(vertex_.inputs.size());
  for (const Port& port : vertex_.inputs) {
    nodes.push_back(block_.vertices[Source(block_, port).vertex].def);
  }
  return nodes;
}

const AttrValue* Translation::Find(std::string_view name, std::initializer_list<Kind> kinds,
                                   const char* wanted) {
  for (const Kind kind : kinds) sought_.push_back({std::string(name), kind});
  const auto found = std::ranges::find(node_.attrs, name, &Attribute::first);
  if (found == node_.attrs.end()) return nullptr;
  const AttrValue& value = found->second;
  if (!value.list && std::ranges::count(kinds, value.kind) > 0) return &value;
  Fail(InvalidArgument("attribute '", std::string(name), "' must be ", wanted));
  return nullptr;
}

int64_t Translation::IntAttr(std::string_view name, int64_t otherwise) {
  const AttrValue* value =
      Find(name, {Kind::kInt, Kind::kBool, Kind::kType}, "an integer, a bool or a dtype");
  return value != nullptr ? value->ints[0] : otherwise;
}

double Translation::FloatAttr(std::string_view name, double otherwise) {
  const AttrValue* value = Find(name, {Kind::kFloat}, "a float");
  return value != nullptr ? value->real : otherwise;
}

std::string Translation::StringAttr(std::string_view name, const char* otherwise) {
  const AttrValue* value = Find(name, {Kind::kString}, "a string");
  return value != nullptr ? value->strings[0] : otherwise;
}

Shape Translation::ShapeAttr(std::string_view name) {
  const AttrValue* value = Find(name, {Kind::kShape}, "a shape");
  return value != nullptr ? value->shapes[0] : Shape::Unknown();
}

DType Translation::TypeAttr(std::string_view name) {
  sought_.push_back({std::string(name), Kind::kType});
  const AttrValue* value = node_.Find(name, Kind::kType);
  if (value != nullptr) return static_cast<DType>(value->ints[0]);
  return Fail(InvalidArgument("attribute '", std::string(name), "' is required")).dtype();
}

Op Translation::OpLikeNode(const OpDef& def) {
  Op op(def);
  for (const AttrDef& known : def.attrs) sought_.push_back({known.name, StoredKind(known.kind)});
  for (const Attribute& attribute : node_.attrs) {
    if (std::ranges::count(def.attrs, attribute.first, &AttrDef::name) == 0) continue;
    Check(op.SetChecked(attribute.first, ToAttr(attribute.second)));
  }
  return op;
}

Expr Translation::Require(const Expr& value, const Expr& conditions, const std::string& complaint,
                          const std::vector<Expr>& shown) {
  std::vector<Expr> operands = {value, conditions};
  operands.insert(operands.end(), shown.begin(), shown.end());
  return ug::Apply<"_Require">(
      operands, {{"message", Message(node_.op, ": node '", node_.name, "': ", complaint)}});
}

Expr Translation::RequireUnchanged(const Expr& value, int i, const char* name) {
  const Expr operand = input(i);
  const Dims read = operand.Ints().value_or(Dims());
  return Require(value, Equal(operand, Ints(read, operand.dtype())),
                 Message(name, " was read as the constant ", read, ", but is fed"), {operand});
}

const Rules& Rules::Get() {
  static const Rules& all = *[] {
    auto rules = std::make_unique<Rules>();
    for (const auto add : {AddArrayRules, AddGradientRules, AddImageRules, AddListRules,
                           AddMathRules, AddRandomRules, AddStateRules}) {
      add(*rules);
    }
    return rules.release();
  }();
  return all;
}

const Rules::Rule* Rules::Find(std::string_view op) const {
  const auto found = rules_.find(std::string(op));
  return found == rules_.end() ? nullptr : &found->second;
}

void Rules::Add(const char* ops, Expr (*translate)(Translation&)) {
  for (const absl::string_view op : absl::StrSplit(ops, ' ')) {
    rules_[std::string(op)] = {[translate](Translation& t) { t.Output(translate(t)); }, {"output"}};
  }
}

void Rules::Add(const char* ops, const char* outputs, void (*translate)(Translation&)) {
  for (const absl::string_view op : absl::StrSplit(ops, ' '))
    rules_[std::string(op)] = {translate, absl::StrSplit(outputs, ' ')};
}

std::string_view CurrentName(std::string_view op) {
  const auto* found =
      std::ranges::find(kRenamings, op, [](const auto& entry) { return entry.first; });
  return found == std::end(kRenamings) ? op : found->second;
}

const OpDef* RecordOf(std::string_view op) { return op.starts_with('_') ? nullptr : FindOp(op); }

std::vector<std::string> OutputNames(std::string_view op) {
  if (op == "Switch") return {"output_false", "output_true"};
  if (const Rules::Rule* rule = Rules::Get().Find(op)) return rule->outputs;
  std::vector<std::string> names;
  if (const OpDef* def = RecordOf(op)) {
    for (const OutputDef& output : def->outputs) names.push_back(output.name);
  }
  return names;
}

Status Translate(Context& context, const Block& block, const Vertex& vertex, const NodeDef& node,
                 int producer, Inputs inputs, Outputs& outputs) {
  const Rules::Rule* rule = Rules::Get().Find(vertex.op);
  const OpDef* def = RecordOf(vertex.op);
  if (rule == nullptr && def == nullptr) return absl::UnimplementedError("unigrad has no such op");
  UG_RETURN_IF_ERROR(CheckDTypes(vertex.op, node));
  Translation t(context, block, vertex, node, inputs, outputs);
  if (rule != nullptr) {
    rule->translate(t);
    return t.ok() ? RefuseMisspellings(node, t.sought(), producer) : t.status();
  }
  Op op = t.OpLikeNode(*def);
  UG_RETURN_IF_ERROR(t.status());
  UG_RETURN_IF_ERROR(RefuseMisspellings(node, t.sought(), producer));
  if (const Expr row = op.Is("StridedSlice") ? RowAsGather(t, op) : Expr()) {
    t.Output(row);
    return t.status();
  }
  op.set_name(node.name);
  return context.Execute(op, inputs, outputs);
}

Expr Element(const Expr& vector, int64_t i) {
  Emitter& e = vector.emitter();
  return Apply<"StridedSlice">({vector, e.Ints({i}), e.Ints({i + 1}), e.Ints({1})},
                               {{"shrink_axis_mask", 1}});
}

Expr From(const Expr& vector, const Expr& first) {
  Emitter& e = vector.emitter();
  return Apply<"Slice">({vector, Reshape(Cast(first, DType::kInt64), e.Ints({1})), e.Ints({-1})});
}

Expr Joined(const std::vector<Expr>& parts) {
  std::vector<Expr> operands;
  for (const Expr& part : parts) {
    const Expr narrow = Cast(part, DType::kInt32);
    operands.push_back(part.rank() == 0 ? Apply<"Pack">(std::vector<Expr>{narrow}) : narrow);
  }
  operands.push_back(parts[0].emitter().Int(0));
  return Apply<"ConcatV2">(operands);
}

Expr Count(const Expr& count) {
  return Apply<"Range">({ScalarLike(count, 0), count, ScalarLike(count, 1)});
}

Expr Within(const Expr& x, double low, const Expr& high) {
  return LogicalAnd(Apply<"LessEqual">({ScalarLike(x, low), x}), Apply<"LessEqual">({x, high}));
}

}  // namespace ug::graphdef
