#include "formats/graphdef/import/stateful.h"

#include <algorithm>

#include "core/context/algebra.h"
#include "core/graph/unsupported.h"
#include "formats/graphdef/format/codec.h"
#include "formats/graphdef/import/linker.h"

namespace ug::graphdef {
namespace {

using Kind = AttrValue::Kind;

std::string TextAttr(const NodeDef& node, std::string_view name) {
  const AttrValue* value = node.Find(name, Kind::kString);
  return value != nullptr ? value->strings[0] : "";
}

DType DTypeAttr(const NodeDef& node, std::string_view name) {
  const AttrValue* value = node.Find(name, Kind::kType);
  return value != nullptr ? static_cast<DType>(value->ints[0]) : DType::kInvalid;
}

std::string ResourceOf(const NodeDef& node) {
  // The name with which TensorFlow asks for a resource that nothing shares.
  constexpr std::string_view kAnonymous = "cd2c89b7-88b7-44c8-ad83-06c2a9158347";
  const std::string shared = TextAttr(node, "shared_name");
  return Message(node.op, "\n", TextAttr(node, "container"), "\n",
                 shared.empty() || shared == kAnonymous ? node.name : shared);
}

Status CheckDType(DType dtype) {
  if (kAnyDType.contains(dtype)) return OkStatus();
  return RefuseDType(static_cast<int>(dtype));
}

}  // namespace

StatusOr<StatefulGraph> StatefulGraph::Of(const GraphDef& graph) {
  StatefulGraph linked{graph.producer};
  UG_ASSIGN_OR_RETURN(linked.blocks, Link(graph));
  std::vector<Slot>& slots = linked.slots;
  const std::vector<Vertex>& all = linked.blocks.front().vertices;
  for (int v = 0; v < all.size(); ++v) {
    if (all[v].inner || all[v].synthetic) continue;
    const NodeDef& node = *all[v].def;
    linked.vertices[node.name] = v;
    if (!HoldsState(all[v].op) ||
        !linked.slots_by_resource.try_emplace(ResourceOf(node), slots.size()).second) {
      continue;
    }
    if (IsTable(node.op)) {
      slots.push_back({node.name, v, {DTypeAttr(node, "key_dtype"), Shape::Unknown()}});
      slots.push_back(
          {node.name + "/table_values", v, {DTypeAttr(node, "value_dtype"), Shape::Unknown()}});
      continue;
    }
    // The oldest kind writes an unknown shape as that of a scalar.
    const AttrValue* shape = node.op != "Variable" ? node.Find("shape", Kind::kShape) : nullptr;
    slots.push_back(
        {node.name, v, {DTypeAttr(node, "dtype"), shape ? shape->shapes[0] : Shape::Unknown()}});
  }
  for (Slot& slot : slots) {
    if (Status lacking = CheckDType(slot.declared.dtype); !lacking.ok()) slot.unset = lacking;
  }
  return linked;
}

int StatefulGraph::FindVertex(std::string_view tensor) const {
  tensor.remove_prefix(tensor.starts_with('^') ? 1 : 0);
  const auto found = vertices.find(tensor.substr(0, tensor.find(':')));
  return found != vertices.end() ? found->second : -1;
}

StatefulImporter::StatefulImporter(GraphBuilder& builder, const StatefulGraph& graph)
    : GraphDefImporter(builder, graph.producer),
      graph_(graph),
      top_{graph.blocks.front(), builder},
      initial_(graph.slots.size()),
      values_(graph.slots.size()) {}

Status StatefulImporter::Begin(Inputs initial) {
  UG_RETURN_IF_ERROR(Importer::Begin(graph_.blocks));
  for (int s = 0; s < initial.size(); ++s) {
    if (initial[s] == nullptr) continue;
    const Slot& slot = graph_.slots[s];
    Op constant(Def<"Const">(), {{"value", TensorRef(initial[s])}});
    constant.set_name(slot.name);
    Outputs outputs;
    UG_RETURN_IF_ERROR(builder().Execute(constant, {}, outputs));
    values_[s] = initial_[s] = outputs[0];
    const NodeDef& node = *top_.block.vertices[slot.vertex].def;
    if (slot.name != node.name) continue;
    AddHandle(outputs[0], s,
              node.op.starts_with("Variable") ? Handle::Kind::kReference : Handle::Kind::kResource);
    Feed(slot.vertex, outputs[0]);
  }
  return OkStatus();
}

Status StatefulImporter::Emit(absl::Span<const std::string> tensors) {
  std::vector<int> roots;
  for (const std::string& name : tensors) {
    if (const int v = graph_.FindVertex(name); v >= 0) roots.push_back(v);
  }
  return EmitAll(top_, roots);
}

const StatefulImporter::Handle* StatefulImporter::FindHandle(const Tensor* tensor) const {
  const auto found = handles_.find(tensor);
  return found != handles_.end() ? &found->second : nullptr;
}

void StatefulImporter::AddHandle(const TensorRef& tensor, int slot, Handle::Kind kind) {
  handles_[tensor.get()] = {slot, kind, values_[slot], tensor};
}

void StatefulImporter::Replaced(Tensor& from, Tensor& to) {
  const Handle* const found = FindHandle(&from);
  if (found == nullptr) return;
  Handle handle = *found;
  handle.tensor = TensorRef(&to);
  handles_[&to] = std::move(handle);
}

Status StatefulImporter::EmitHandle(Context& context, int slot, Handle::Kind kind,
                                    Outputs& outputs) {
  UG_RETURN_IF_ERROR(context.Execute(Op(Def<"Identity">()), {values_[slot].get()}, outputs));
  AddHandle(outputs[0], slot, kind);
  return OkStatus();
}

StatusOr<TensorRef> StatefulImporter::EmitFailure(Context& context, const NodeDef& node,
                                                  const Status& reason, TensorSpec spec) {
  if (!kAnyDType.contains(spec.dtype)) spec.dtype = DType::kFloat32;
  if (spec.dtype == DType::kVariant) spec.shape = {};
  const Op op(Def<"_Unsupported">(),
              {{"node", Share(Unsupported{node.op, node.name, reason, {spec}})}});
  Outputs outputs;
  UG_RETURN_IF_ERROR(context.Execute(op, {}, outputs));
  return outputs[0];
}

Status StatefulImporter::Spoil(Context& context, const NodeDef& node, int slot,
                               const Status& reason) {
  const TensorSpec spec = values_[slot] ? values_[slot]->spec() : graph_.slots[slot].declared;
  UG_ASSIGN_OR_RETURN(values_[slot], EmitFailure(context, node, reason, spec));
  return OkStatus();
}

Status StatefulImporter::EmitOp(const Scope& scope, const Vertex& vertex, Inputs inputs,
                                Outputs& outputs) {
  // Until its variable is written a reference serves as the value, so that it can be fed.
  Outputs current(inputs.begin(), inputs.end());
  for (TensorRef& input : current) {
    const Handle* const handle = FindHandle(input.get());
    if (handle == nullptr || handle->kind == Handle::Kind::kResource ||
        handle->holds.get() == values_[handle->slot].get()) {
      continue;
    }
    Outputs fresh;
    UG_RETURN_IF_ERROR(EmitHandle(scope.context, handle->slot, handle->kind, fresh));
    input = fresh[0];
  }
  Status status = GraphDefImporter::EmitOp(scope, vertex, Borrow(current), outputs);
  if (status.ok() || !vertex.writes) return status;
  // A write that cannot be made must not be left out in silence.
  std::vector<int> spoilt;
  for (const Tensor* input : inputs) {
    const Handle* handle = FindHandle(input);
    if (handle != nullptr && handle->kind != Handle::Kind::kRead) spoilt.push_back(handle->slot);
  }
  const StateOp* const op = FindStateOp(vertex.op);
  const bool target_unknown = spoilt.empty() && op != nullptr && !op->on_table;
  for (int s = 0; target_unknown && s < values_.size(); ++s) {
    if (values_[s]) spoilt.push_back(s);
  }
  for (const int s : spoilt) UG_RETURN_IF_ERROR(Spoil(scope.context, *vertex.def, s, status));
  return status;
}

Status StatefulImporter::EmitVariable(const Scope& scope, const NodeDef& node, Outputs& outputs) {
  const auto found = graph_.slots_by_resource.find(ResourceOf(node));
  if (found == graph_.slots_by_resource.end() || (scope.depth > 0 && !values_[found->second]))
    return absl::UnimplementedError("it is made inside a function");
  const int first = found->second;
  for (int s = first; s < first + (IsTable(node.op) ? 2 : 1); ++s) {
    if (values_[s]) continue;
    UG_RETURN_IF_ERROR(Spoil(scope.context, node, s, graph_.slots[s].unset));
    initial_[s] = values_[s];
    unset_.insert(values_[s].get());
  }
  const bool reference = node.op.starts_with("Variable");
  return EmitHandle(scope.context, first,
                    reference ? Handle::Kind::kReference : Handle::Kind::kResource, outputs);
}

Status StatefulImporter::EmitSimpleOp(const Scope& scope, const Vertex& vertex, const NodeDef& node,
                                      Inputs inputs, Outputs& outputs) {
  if (HoldsState(vertex.op)) return EmitVariable(scope, node, outputs);
  if (const StateOp* op = FindStateOp(vertex.op))
    return EmitStateOp(*op, scope, node, inputs, outputs);
  const bool identity = vertex.op == "Identity" || vertex.op == "IdentityN";
  if (!identity || std::ranges::none_of(inputs, [&](Tensor* x) { return FindHandle(x); }))
    return GraphDefImporter::EmitSimpleOp(scope, vertex, node, inputs, outputs);
  UG_RETURN_IF_ERROR(scope.context.Execute(Op(Def<"IdentityN">()), inputs, outputs));
  for (int i = 0; i < inputs.size(); ++i) {
    const Handle* const handle = FindHandle(inputs[i]);
    if (handle == nullptr) continue;
    const bool same = handle->kind == Handle::Kind::kResource || node.op != vertex.op;
    if (same || handle->kind == Handle::Kind::kReference)
      AddHandle(outputs[i], handle->slot, same ? handle->kind : Handle::Kind::kRead);
  }
  return OkStatus();
}

Status StatefulImporter::EmitStateOp(const StateOp& op, const Scope& scope, const NodeDef& node,
                                     Inputs inputs, Outputs& outputs) {
  if (inputs.size() < op.handles) return InvalidArgument("it has only ", inputs.size(), " inputs");
  std::vector<int> slots;
  TensorPointers operands;
  for (int i = 0; i < op.handles; ++i) {
    const Handle* const handle = FindHandle(inputs[i]);
    if (handle == nullptr ||
        IsTable(top_.block.vertices[graph_.slots[handle->slot].vertex].op) != op.on_table) {
      return absl::UnimplementedError(Message("its input ", i, " is not a ",
                                              op.on_table ? "table" : "variable",
                                              " that is known before the run"));
    }
    slots.push_back(handle->slot);
    if (op.on_table) slots.push_back(handle->slot + 1);
  }
  for (const int s : slots) {
    if (op.on_table) UG_RETURN_IF_ERROR(CheckDType(graph_.slots[s].declared.dtype));
    operands.push_back(values_[s].get());
  }
  operands.insert(operands.end(), inputs.begin() + op.handles, inputs.end());

  importer::NodeReader t(scope.context, node, operands, outputs);
  const StateOp::Values results =
      op.rule != nullptr ? op.rule(t)
      : op.on_table      ? FillTable(t, graph_.slots[slots[0]], graph_.slots[slots[1]])
                    : StateOp::Values{t.Int(unset_.contains(operands[0]) ? 0 : 1, DType::kBool)};
  UG_RETURN_IF_ERROR(t.status());
  if (!op.writes) {
    // What is read must not pass for the variable itself.
    for (const Expr& result : results)
      t.Output(FindHandle(result.tensor()) ? Identity(result) : result);
    return t.status();
  }
  for (int i = 0; i < slots.size(); ++i) UG_RETURN_IF_ERROR(Assign(t, node, slots[i], results[i]));
  if (FindHandle(inputs[0])->kind == Handle::Kind::kResource) return OkStatus();
  return EmitHandle(scope.context, slots[0], Handle::Kind::kReference, outputs);
}

Status StatefulImporter::Assign(Emitter& e, const NodeDef& node, int slot, Expr value) {
  const TensorSpec& declared = graph_.slots[slot].declared;
  const AttrValue* validates = node.Find("validate_shape", Kind::kBool);
  const bool any_shape = node.op == "Assign" && validates != nullptr && validates->ints[0] == 0;
  if (kAnyDType.contains(declared.dtype)) {
    if (value.dtype() != declared.dtype || (!any_shape && !Unify(value.shape(), declared.shape))) {
      return InvalidArgument("'", graph_.slots[slot].name, "' is ", declared, ", but is given ",
                             value.spec());
    }
    if (!any_shape && declared.shape.known() && !value.shape().known())
      value = Reshape(value, e.Ints(declared.shape.dims()));
  }
  UG_RETURN_IF_ERROR(e.status());
  values_[slot] = std::move(value).ref();
  return OkStatus();
}

StateOp::Values StatefulImporter::FillTable(importer::NodeReader& t, const Slot& /*keys*/,
                                            const Slot& /*values*/) {
  return {t.Refuse("a table is filled from a file only as the model is loaded")};
}

// The slots that a loop or branch writes are further variables or results of it. Which those are
// shows only as its regions are emitted, so that starts again whenever another turns up.
Status StatefulImporter::EmitRegions(Context& context, const Vertex& vertex, Inputs inputs,
                                     importer::RegionEmitter emit, Outputs& outputs) {
  if (!vertex.writes || vertex.op == "PartitionedCall")
    return EmitControlFlow(context, vertex, inputs, emit, outputs);
  std::set<int>& known = carried_[&vertex];
  const Outputs before = values_;
  const std::vector<int> carried(known.begin(), known.end());
  const auto with_state = [&](const Region& region, Context& inner, Inputs arguments,
                              Outputs& results) -> Status {
    const size_t own = arguments.size() - carried.size();
    values_ = before;
    for (int i = 0; i < carried.size(); ++i) values_[carried[i]] = TensorRef(arguments[own + i]);
    const Outputs entering = values_;
    UG_RETURN_IF_ERROR(emit(region, inner, arguments.first(own), results));
    const bool is_condition = vertex.op == "While" && &region == vertex.regions.data();
    for (int s = 0; s < values_.size(); ++s) {
      if (values_[s].get() == entering[s].get()) continue;
      if (is_condition) return absl::UnimplementedError("its condition writes to a variable");
      known.insert(s);
    }
    if (known.size() > carried.size()) return absl::AbortedError("");
    for (int i = 0; !is_condition && i < carried.size(); ++i)
      results.push_back(values_[carried[i]]);
    return OkStatus();
  };
  TensorPointers all(inputs.begin(), inputs.end());
  for (const int s : carried) all.push_back(before[s].get());
  const Status status = EmitControlFlow(context, vertex, all, with_state, outputs);
  values_ = before;
  if (absl::IsAborted(status)) return EmitRegions(context, vertex, inputs, emit, outputs);
  UG_RETURN_IF_ERROR(status);
  for (auto s = carried.rbegin(); s != carried.rend(); ++s) {
    values_[*s] = std::move(outputs.back());
    outputs.pop_back();
  }
  return OkStatus();
}

}  // namespace ug::graphdef
