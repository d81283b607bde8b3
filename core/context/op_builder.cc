#include "core/context/op_builder.h"

#include <algorithm>
#include <array>

namespace ug {

OpBuilder& OpBuilder::Input(const char* name, DTypeSet dtypes, const char* type_attr) {
  def_.inputs.push_back({.name = name, .dtypes = dtypes, .type_attr = type_attr});
  return *this;
}

OpBuilder& OpBuilder::Index(const char* name, const char* type_attr, DTypeSet dtypes) {
  Input(name, dtypes, type_attr);
  def_.inputs.back().differentiable = false;
  return *this;
}

OpBuilder& OpBuilder::InputList(const char* name, DTypeSet dtypes, const char* type_attr,
                                const char* count_attr) {
  Input(name, dtypes, type_attr);
  def_.inputs.back().list = true;
  def_.inputs.back().count_attr = count_attr;
  return *this;
}

OpBuilder& OpBuilder::Output(const char* name, const char* type_attr) {
  def_.outputs.push_back({.name = name, .type_attr = type_attr});
  return *this;
}

OpBuilder& OpBuilder::OutputList(const char* name, const char* count_attr) {
  def_.outputs.push_back({.name = name, .list = true, .count_attr = count_attr});
  return *count_attr != '\0' ? Attribute(count_attr, AttrKind::kInt) : *this;
}

OpBuilder& OpBuilder::Attribute(const char* name, Attr default_value) {
  Attribute(name, default_value.kind());
  if (default_value.kind() == AttrKind::kFloat) {
    default_value = static_cast<float>(default_value.Float());  // As Op::SetAt rounds it.
  }
  def_.attrs.back().default_value = std::move(default_value);
  return *this;
}

OpBuilder& OpBuilder::Attribute(const char* name, AttrKind kind) {
  def_.attrs.push_back({.name = name, .kind = kind});
  return *this;
}

OpBuilder& OpBuilder::OneOf(std::initializer_list<const char*> choices) {
  def_.attrs.back().choices.assign(choices.begin(), choices.end());
  return *this;
}

OpBuilder& OpBuilder::OneOf(DTypeSet dtypes) {
  def_.attrs.back().dtypes = dtypes;
  return *this;
}

OpBuilder& OpBuilder::Wrapper(const char* parameters) {
  def_.wrapper = parameters;
  return *this;
}

OpBuilder& OpBuilder::Infer(ShapeRule rule) {
  def_.infer = rule;
  return *this;
}

OpBuilder& OpBuilder::Stateful() {
  def_.stateful = true;
  return *this;
}

OpBuilder& OpBuilder::Elementwise() {
  Kind(OpKind::kElementwise);
  if (def_.infer) return *this;
  return Infer(
      [](Inference& s) { return s.Output(s.dtype(s.num_inputs() - 1), BroadcastInputs(s)); });
}

OpBuilder& OpBuilder::Kind(OpKind kind) {
  def_.kind = kind;
  return *this;
}

OpBuilder& OpBuilder::Reduces(Reduction reduction) {
  def_.reduction = reduction;
  return Kind(OpKind::kReduction);
}

OpBuilder& OpBuilder::Copies(Routing routing) { return Kind(OpKind::kCopy).Routes(routing); }

OpBuilder& OpBuilder::View(LocateRule rule, Routing routing) {
  def_.locate = rule;
  return Kind(OpKind::kView).Routes(routing).Bounded(BoundsOfInput);
}

OpBuilder& OpBuilder::Linear() {
  def_.linear = true;
  return *this;
}

OpBuilder& OpBuilder::Stacked(std::initializer_list<int> core_ranks) {
  def_.core_ranks = core_ranks;
  return *this;
}

OpBuilder& OpBuilder::Commutative() {
  def_.commutative = true;
  return *this;
}

OpBuilder& OpBuilder::IndexedBy(int input) {
  def_.indices = input;
  return *this;
}

OpBuilder& OpBuilder::Partial(DTypeSet dtypes) {
  def_.partial = dtypes;
  return *this;
}

OpBuilder& OpBuilder::Gradient(Reads reads, InputRule first, InputRule second, InputRule third) {
  def_.reads = reads;
  def_.gradient = [rules = std::array{first, second, third}](Backward& b) {
    const OpDef& def = b.op().def();
    const bool broadcasts = def.elementwise() && b.num_inputs() > 1;
    for (int i = 0, next = 0; i < b.num_inputs() && next < rules.size(); ++i) {
      if (!def.inputs[i].differentiable) continue;
      const InputRule rule = rules[next++];
      if (rule == nullptr || !b.wants(i)) continue;
      b.Add(i, broadcasts ? SumLike(rule(b), b.input(i)) : rule(b));
    }
  };
  return *this;
}

OpBuilder& OpBuilder::Gradients(Reads reads, void (*rule)(Backward&)) {
  def_.reads = reads;
  def_.gradient = rule;
  return *this;
}

OpBuilder& OpBuilder::NotDifferentiable() {
  def_.not_differentiable = true;
  return *this;
}

OpBuilder& OpBuilder::BatchedBy(void (*rule)(Batching&)) {
  def_.batch = rule;
  return *this;
}

OpBuilder& OpBuilder::ForwardBy(void (*rule)(Forward&)) {
  def_.forward = rule;
  return *this;
}

OpBuilder& OpBuilder::Routes(Routing routing) {
  def_.routing = routing;
  return *this;
}

OpBuilder& OpBuilder::Reach(ReachRule rule) {
  def_.reach = rule;
  return *this;
}

OpBuilder& OpBuilder::Bounded(BoundsRule rule) {
  def_.bounds = rule;
  return *this;
}

OpBuilder& OpBuilder::Steep(SteepRule rule) {
  def_.steep = rule;
  return *this;
}

OpBuilder& OpBuilder::Composite(Expr (*expand)(Expansion&)) {
  def_.expand = [expand](Expansion& e) { e.Output(expand(e)); };
  return *this;
}

OpBuilder& OpBuilder::Composite(void (*expand)(Expansion&)) {
  def_.expand = expand;
  return *this;
}

OpBuilder OpList::Add(const char* name, const char* summary) {
  OpBuilder op(defs_.emplace_back(OpDef{.name = name, .summary = summary}));
  return name[0] == '_' ? op.Wrapper("-") : op;
}

OpBuilder OpList::Unary(const char* name, DTypeSet dtypes, const char* summary, const char* input,
                        const char* output) {
  return Add(name, summary).Input(input, dtypes).Output(output).Elementwise();
}

OpBuilder OpList::Binary(const char* name, DTypeSet dtypes, const char* summary, const char* first,
                         const char* second, const char* output) {
  return Add(name, summary).Input(first, dtypes).Input(second, dtypes).Output(output).Elementwise();
}

OpBuilder OpList::OverAxes(const char* name, DTypeSet dtypes, const char* summary) {
  return Add(name, summary)
      .Input("input", dtypes, dtypes.contains(DType::kBool) ? "" : "T")
      .Index("reduction_indices", "Tidx")
      .Output("output")
      .Attribute("keep_dims", false)
      .Wrapper("x=input, axes=reduction_indices[], keep_dims");
}

void OpList::AlsoComplex(const char* name, Expr (*by_parts)(Expansion&)) {
  complex_forms_.emplace_back(name, by_parts);
}

std::deque<OpDef> OpList::Take() && {
  for (const auto& [name, by_parts] : complex_forms_) {
    OpDef& def = defs_.at(std::ranges::find(defs_, name, &OpDef::name) - defs_.begin());
    def.by_parts = by_parts;
    for (InputDef& input : def.inputs) {
      if (input.dtypes.contains(DType::kFloat32)) input.dtypes = input.dtypes | kComplexes;
    }
  }
  return std::move(defs_);
}

}  // namespace ug
