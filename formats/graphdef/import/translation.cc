#include "formats/graphdef/import/translation.h"

#include "absl/strings/str_split.h"
#include "core/ops/geometry/vectors.h"
#include "formats/graphdef/format/codec.h"
#include "formats/graphdef/format/constants.h"
#include "formats/graphdef/import/state_ops.h"
#include "formats/graphdef/import/unknown_attributes.h"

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
    {"InvGrad", "ReciprocalGrad"},
    {"Mod", "TruncateMod"},
    {"ParallelDynamicStitch", "DynamicStitch"},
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

// These only pass on a tensor of a dtype that we lack. That is either a widened constant, or the
// output of a node that is unsupported itself.
bool Tolerates(std::string_view op, const Attribute& attribute) {
  return op == "Cast" ? attribute.first != "DstT" : PassesOn(op);
}

Status CheckDTypes(std::string_view op, const NodeDef& node) {
  for (const Attribute& attribute : node.attrs) {
    if (attribute.second.kind != Kind::kType || attribute.first.starts_with('_')) continue;
    for (const int64_t dtype : attribute.second.ints) {
      if (kAnyDType.contains(static_cast<DType>(dtype)) || Tolerates(op, attribute)) continue;
      return RefuseDType(dtype);
    }
  }
  return OkStatus();
}

// TensorFlow writes x[i] as a StridedSlice. If `slice` is that, with an i that only the run can
// tell, this emits it as a gather, which loops run much faster. Otherwise it is absent.
Expr RowAsGather(Translation& t, const Op& slice) {
  if (t.num_inputs() != 4) return {};
  const Expr x = t.input(0), begin = t.input(1);
  const std::optional<Dims> strides = t.input(3).Ints();
  const int64_t length = strides ? std::ssize(*strides) : 0;
  if (length == 0 || length > x.rank() || std::ranges::count(*strides, 1) != length ||
      begin.Ints() || begin.shape() != Shape({length}) || t.input(2).spec() != begin.spec()) {
    return {};
  }
  const int64_t others = (int64_t{1} << length) - 2;
  if (slice.Int("shrink_axis_mask") != 1 || slice.Int("begin_mask") != others ||
      slice.Int("end_mask") != others || slice.Int("ellipsis_mask") != 0 ||
      slice.Int("new_axis_mask") != 0) {
    return {};
  }
  const Expr i = Element(begin, 0);
  const Expr from_end = i + Cast(Element(Apply<"Shape">({x}), 0), i.dtype());
  const Expr row = Select(Below(i, 0), from_end, i);
  return GatherV2(x, t.RequireUnchanged(row, 3, "strides"), t.I32(0));
}

}  // namespace

std::vector<const NodeDef*> Translation::Producers() const {
  std::vector<const NodeDef*> nodes;
  nodes.reserve(vertex_.inputs.size());
  for (const Port& port : vertex_.inputs) {
    nodes.push_back(block_.vertices[Source(block_, port).vertex].def);
  }
  return nodes;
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
    for (const auto add : {AddListRules, AddMatrixRules, AddRandomRules, AddSparseRules,
                           AddStateRules, AddVersionRules}) {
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
  if (HoldsState(vertex.op) || FindStateOp(vertex.op) != nullptr)
    return absl::UnimplementedError("the graph is not frozen");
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

}  // namespace ug::graphdef
