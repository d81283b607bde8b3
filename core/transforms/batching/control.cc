#include "core/transforms/batching/control.h"

#include <algorithm>
#include <array>

#include "core/function/recent.h"
#include "core/graph/control_flow.h"
#include "core/ops/geometry/sizes.h"
#include "core/ops/geometry/vectors.h"
#include "core/transforms/batching/batcher.h"
#include "core/transforms/batching/forms.h"
#include "core/transforms/bodies.h"

namespace ug {
namespace {

using BatchedValues = std::vector<Batched>;

// A graph for the forms of some operands.
struct BatchedGraph final : Object {
  std::vector<Form> forms;
  int64_t size = 0;
  bool repeats_effects = false;

  Closure closure;
  BatchedValues results;  // Without their tensors.
};

struct BatchedGraphs final : Object {
  Recent<BatchedGraph, 16> recent;
};

std::vector<Form> FormsOf(absl::Span<const Batched> values) {
  std::vector<Form> forms;
  for (const Batched& value : values) forms.push_back(value.form);
  return forms;
}

StatusOr<Ref<const BatchedGraph>> TraceBatchedCall(Batching& b, const Graph& graph) {
  const auto made = New<BatchedGraph>();
  made->forms = FormsOf(b.operands());
  made->size = b.batch().known_size();
  made->repeats_effects = b.batch().repeats_effects;
  const auto replay = [&](Context& builder, Inputs /*none*/, Outputs& outputs) -> Status {
    BatchedValues inputs;
    for (int i = 0; i < b.num_inputs(); ++i) {
      const Tensor& like = *graph.values[graph.parameters[i]];
      const Form form = made->forms[i];
      inputs.push_back({static_cast<GraphBuilder&>(builder).AddParameter(
                            b.batch().SpecOf(like.spec(), form), "",
                            form == Form::kShared ? like.value() : nullptr),
                        form, like.spec()});
    }
    UG_RETURN_IF_ERROR(ReplayBatched(builder, b.batch(), graph, inputs, made->results));
    Emitter e(builder);
    for (Batched& result : made->results) {
      result = Unpooled(e, b.batch(), result);
      outputs.push_back(std::move(result.tensor));
    }
    return e.status();
  };
  UG_ASSIGN_OR_RETURN(made->closure, TraceBody(b.context(), graph.name, {}, replay));
  return Ref<const BatchedGraph>(made);
}

Status CallBatched(Batching& b) {
  const Graph& graph = b.op().attr("f").As<Graph>();
  Context& context = b.context();
  const bool eager = context.trace() == nullptr;
  if (!b.op().def().infer && !(eager && context.evaluator().compiles())) {
    return ReplayBatched(context, b.batch(), graph, b.operands(), b.results());
  }
  const auto serves = [&, forms = FormsOf(b.operands())](const BatchedGraph& known) {
    return known.forms == forms && known.size == b.batch().known_size() &&
           known.repeats_effects == b.batch().repeats_effects;
  };
  const auto trace = [&] { return TraceBatchedCall(b, graph); };
  UG_ASSIGN_OR_RETURN(
      const Ref<const BatchedGraph> batched,
      eager ? graph.Attachment<BatchedGraphs>().recent.FindOrMake(serves, trace) : trace());
  Outputs inputs, outputs;
  for (const Batched& operand : b.operands()) {
    inputs.push_back(Unpooled(b, b.batch(), operand).tensor);
  }
  UG_RETURN_IF_ERROR(b.status());
  UG_RETURN_IF_ERROR(context.Execute(Op(b.op()).Set("f", batched->closure.graph),
                                     WithCaptures(Borrow(inputs), batched->closure), outputs));
  b.results() = batched->results;
  for (size_t k = 0; k < outputs.size(); ++k) b.results()[k].tensor = std::move(outputs[k]);
  return OkStatus();
}

// Whether any operands will do: it cannot fail, and a selection keeps its NaNs out of gradients.
bool TakesAnyOperands(const Graph& graph) {
  return std::ranges::all_of(graph.nodes, [&](const Node& node) {
    const OpDef& def = node.op.def();
    if (def.source()) return true;
    if (def.elementwise()) return !def.partial.contains(graph.spec(node.inputs[0]).dtype);
    if (!def.moves() && def.kind != OpKind::kReduction) return false;
    const int count = static_cast<int>(node.inputs.size());
    for (int i = 0; i < count; ++i) {
      const bool known = graph.values[node.inputs[i]]->value() != nullptr;
      if (!known && !def.InputFor(i, count).differentiable) return false;
    }
    return def.indices < 0;
  });
}

// Whether one example can be given the value of another.
bool CanStandIn(const Batched& value) {
  return value.shared() || value.places ||
         (value.form == Form::kStacked && value.example.is_static());
}

// `chosen` for the examples of which `mask` holds, and `otherwise` for the rest.
Expr ChooseExamples(const Expr& mask, const Expr& chosen, const Expr& otherwise, int rank) {
  Dims sizes(rank + 1, 1);
  sizes[0] = -1;
  return Select(rank == 0 ? mask : Reshape(mask, mask.emitter().Ints(sizes)), chosen, otherwise);
}

Expr AnyExample(const Expr& mask) { return Apply<"Any">({mask, mask.emitter().Int(0)}); }

// Gives the examples that `mask` leaves out the values of the first that it holds of.
void StandInForTheRest(const Expr& mask, BatchedValues& values) {
  if (mask.shape().size() == 0) return;
  Emitter& e = mask.emitter();
  const Expr first = Apply<"ArgMax">({mask, e.Int(0)});
  const auto replaced = [&](const TensorRef& tensor, int rank) {
    const Expr x(e, tensor), model = GatherV2(StopGradient(x), first, e.Int(0));
    return ChooseExamples(mask, x, model, rank).ref();
  };
  for (Batched& value : values) {
    if (value.places) {
      value.places = replaced(value.places, 1);
    } else if (!value.shared() && value.example.dtype != DType::kVariant) {
      value = {replaced(value.tensor, value.example.shape.rank()), Form::kStacked, value.example};
    }
  }
}

class BatchedLoop {
 public:
  explicit BatchedLoop(Batching& b)
      : b_(b),
        condition_(b.op().attr("cond").As<Graph>()),
        body_(b.op().attr("body").As<Graph>()),
        carried_(CarriedVariables(body_)),
        forms_(FormsOf(b.operands())) {}

  // The forms of the variables rise until a trip keeps them, or the condition comes to differ.
  Status Emit() {
    while (true) {
      bool differs = false, settled = true;
      const auto test = [&](Context& inner, Inputs variables, Outputs& outputs) -> Status {
        BatchedValues results;
        UG_RETURN_IF_ERROR(ReplayBatched(inner, b_.batch(), condition_, With(variables), results));
        differs = !results[0].shared();
        outputs.push_back(results[0].tensor);
        return OkStatus();
      };
      UG_ASSIGN_OR_RETURN(const Closure condition, Trace(condition_, test));
      if (differs) return CanMask() ? EmitMasked() : EmitOneByOne();
      const auto step = [&](Context& inner, Inputs variables, Outputs& outputs) -> Status {
        BatchedValues results;
        UG_RETURN_IF_ERROR(ReplayBatched(inner, b_.batch(), body_, With(variables), results));
        for (const int i : carried_) {
          settled = settled && results[i].form <= forms_[i];
          forms_[i] = std::max(forms_[i], results[i].form);
        }
        return Variables(inner, results, outputs);
      };
      UG_ASSIGN_OR_RETURN(const Closure body, Trace(body_, step));
      if (!settled) continue;
      Outputs initial, final;
      UG_RETURN_IF_ERROR(Variables(b_.context(), b_.operands(), initial));
      UG_RETURN_IF_ERROR(EmitLoopOf(b_.context(), condition, body, Borrow(initial), final));
      b_.results() = With(Borrow(final));
      return OkStatus();
    }
  }

 private:
  const TensorSpec& Example(int i) const { return b_.inferred()[i].spec; }

  // The variable for such a list is its places, since the rows stay as they are.
  bool IsPopped(int i) const { return masked_ && b_.operands()[i].places; }

  // All the loop's operands, with `variables` for the carried ones.
  BatchedValues With(Inputs variables) const {
    BatchedValues all(b_.operands().begin(), b_.operands().end());
    for (size_t k = 0; k < carried_.size(); ++k) {
      const int i = carried_[k];
      if (IsPopped(i)) {
        all[i].places = TensorRef(variables[k]);
        all[i].example = Example(i);
      } else {
        all[i] = {TensorRef(variables[k]), forms_[i], Example(i)};
      }
    }
    return all;
  }

  // The way back.
  Status Variables(Context& context, absl::Span<const Batched> all, Outputs& variables) const {
    Emitter e(context);
    for (const int i : carried_) {
      variables.push_back(IsPopped(i) ? all[i].places
                                      : InForm(e, b_.batch(), all[i], forms_[i], Example(i)).ref());
    }
    return e.status();
  }

  StatusOr<Closure> Trace(const Graph& graph, Body body) const {
    std::vector<TensorSpec> specs;
    specs.reserve(carried_.size());
    for (const int i : carried_) specs.push_back(b_.batch().SpecOf(Example(i), forms_[i]));
    return TraceBody(b_.context(), graph.name, specs, body);
  }

  // Whether a trip applies `op` to list i, and the loop does nothing else with it.
  bool OnlyApplies(Name op, int i) const {
    const Node& node = body_.producer(body_.results[i]);
    const std::vector<int> uses = CountUses(body_);
    return node.op.Is(op) && node.inputs[0] == body_.parameters[i] &&
           node.outputs[0] == body_.results[i] && uses[body_.parameters[i]] == 1 &&
           uses[body_.results[i]] == 1 && CountUses(condition_)[condition_.parameters[i]] == 0;
  }

  bool CanMask() const {
    for (int i = 0; i < b_.num_inputs(); ++i) {
      const Batched& operand = b_.operands()[i];
      const bool stays = IsInvariant(body_, i);
      if (stays || Example(i).is_static()) {
        if (!CanStandIn(operand)) return false;
      } else if (!CanPool(Example(i)) || (operand.form == Form::kApart && !operand.places) ||
                 !(operand.places ? OnlyApplies("TensorListPopBack", i)
                                  : OnlyApplies("TensorListPushBack", i))) {
        return false;
      }
    }
    return !IsStateful(b_.op());
  }

  // Appends the mask of the examples that would go on from `values`.
  Status Test(Context& context, absl::Span<const Batched> values, Outputs& outputs) const {
    BatchedValues results;
    UG_RETURN_IF_ERROR(ReplayBatched(context, b_.batch(), condition_, values, results));
    Emitter e(context);
    outputs.push_back(InForm(e, b_.batch(), results[0], Form::kStacked, {}).ref());
    return e.status();
  }

  // The last variable says which examples still run. If lists grow, the one before it counts the
  // trips that each example has sat out.
  Status EmitMasked() {
    masked_ = true;
    for (const int i : carried_) forms_[i] = Form::kStacked;
    const auto grows = [&](int i) { return !Example(i).is_static() && !IsPopped(i); };
    const bool counts = std::ranges::any_of(carried_, grows);
    const auto test = [](Context& inner, Inputs variables, Outputs& outputs) {
      Emitter e(inner);
      outputs.push_back(AnyExample({e, variables.back()}).ref());
      return e.status();
    };
    const auto step = [&](Context& inner, Inputs variables, Outputs& outputs) -> Status {
      Emitter e(inner);
      const Expr running(e, variables.back());
      BatchedValues operands = With(variables), results;
      if (!TakesAnyOperands(body_) || !TakesAnyOperands(condition_)) {
        StandInForTheRest(running, operands);
        UG_RETURN_IF_ERROR(e.status());
      }
      UG_RETURN_IF_ERROR(ReplayBatched(inner, b_.batch(), body_, operands, results));
      UG_RETURN_IF_ERROR(Variables(inner, results, outputs));
      if (counts) {
        const Expr idle = Cast(LogicalNot(running), DType::kInt64);
        outputs.push_back((Expr(e, variables[carried_.size()]) + idle).ref());
      }
      UG_RETURN_IF_ERROR(Test(inner, results, outputs));
      for (size_t k = 0; k < carried_.size(); ++k) {
        if (grows(carried_[k])) continue;
        const int rank = IsPopped(carried_[k]) ? 1 : Example(carried_[k]).shape.rank();
        outputs[k] = ChooseExamples(running, {e, outputs[k]}, {e, variables[k]}, rank).ref();
      }
      outputs.back() = LogicalAnd(running, Expr(e, outputs.back())).ref();
      return e.status();
    };
    Outputs initial, final;
    UG_RETURN_IF_ERROR(Variables(b_.context(), b_.operands(), initial));
    if (counts) initial.push_back(Fill(Vector({b_.size()}), b_.Int(0)).ref());
    UG_RETURN_IF_ERROR(b_.status());
    UG_RETURN_IF_ERROR(Test(b_.context(), b_.operands(), initial));
    UG_RETURN_IF_ERROR(EmitWhile(b_.context(), test, step, Borrow(initial), final));
    b_.results() = With(Borrow(final));
    for (const int i : carried_) {
      Batched& result = b_.results()[i];
      if (grows(i)) result = Pooled(b_.batch(), result, Example(i), {b_, final[carried_.size()]});
    }
    return b_.status();
  }

  Status EmitOneByOne() {
    const auto run = [&](Context& inner, Inputs inputs, Outputs& outputs) -> Status {
      Outputs all;
      UG_RETURN_IF_ERROR(inner.Execute(b_.op(), inputs, all));
      for (const int i : carried_) outputs.push_back(all[i]);
      return OkStatus();
    };
    std::vector<TensorSpec> specs;
    specs.reserve(carried_.size());
    for (const int i : carried_) specs.push_back(Example(i));
    BatchedValues final;
    UG_RETURN_IF_ERROR(
        LoopOverExamples(b_.context(), b_.batch(), run, b_.operands(), specs, final));
    b_.results().assign(b_.operands().begin(), b_.operands().end());
    for (size_t k = 0; k < final.size(); ++k) b_.results()[carried_[k]] = std::move(final[k]);
    return OkStatus();
  }

  Batching& b_;
  const Graph& condition_;
  const Graph& body_;
  const std::vector<int> carried_;
  std::vector<Form> forms_;
  bool masked_ = false;
};

const Graph& BranchOf(const Op& op, bool then) {
  return (then ? op.attr("then_branch") : op.attr("else_branch")).As<Graph>();
}

// All examples take one branch. An output has the form that can express both branches'.
Status BranchTogether(Batching& b) {
  const absl::Span<const Batched> operands = b.operands().subspan(1);
  if (b.context().trace() == nullptr) {
    UG_ASSIGN_OR_RETURN(const bool taken, ReadPredicate("If", b.input(0).tensor()));
    return ReplayBatched(b.context(), b.batch(), BranchOf(b.op(), taken), operands, b.results());
  }
  std::array<BatchedValues, 2> results;
  std::array<OpenTrace, 2> traces;
  for (const int side : {0, 1}) {
    const Graph& graph = BranchOf(b.op(), side == 0);
    const auto replay = [&](Context& inner, Inputs /*none*/, Outputs& /*later*/) {
      return ReplayBatched(inner, b.batch(), graph, operands, results[side]);
    };
    UG_ASSIGN_OR_RETURN(traces[side], BeginTrace(b.context(), graph.name, {}, replay));
  }
  const auto form = [&](size_t k) { return std::max(results[0][k].form, results[1][k].form); };
  std::array<Closure, 2> branches;
  for (const int side : {0, 1}) {
    Emitter e(*traces[side].builder);
    for (size_t k = 0; k < results[side].size(); ++k) {
      traces[side].results.push_back(
          InForm(e, b.batch(), results[side][k], form(k), b.inferred()[k].spec).ref());
    }
    UG_RETURN_IF_ERROR(e.status());
    UG_ASSIGN_OR_RETURN(branches[side], traces[side].Finish());
  }
  Outputs outputs;
  UG_RETURN_IF_ERROR(EmitIf(b.context(), *b.input(0).tensor(), Replaying{branches[0]},
                            Replaying{branches[1]}, {}, outputs));
  for (size_t k = 0; k < outputs.size(); ++k) b.Output({b, outputs[k]}, form(k));
  return OkStatus();
}

// The results of one branch, stacked, which are right for the examples of `mask`. A list is pooled,
// and so is two tensors.
Status RunBranchFor(Batching& b, const Expr& mask, const Graph& graph, Outputs& outputs) {
  const bool harmless = TakesAnyOperands(graph);
  const auto run = [&](Context& inner, Inputs /*none*/, Outputs& stacked) -> Status {
    Emitter e(inner);
    BatchedValues operands(b.operands().begin() + 1, b.operands().end()), results;
    if (!harmless) StandInForTheRest({e, mask.tensor()}, operands);
    UG_RETURN_IF_ERROR(e.status());
    UG_RETURN_IF_ERROR(ReplayBatched(inner, b.batch(), graph, operands, results));
    for (size_t k = 0; k < results.size(); ++k) {
      const Batched& result = results[k];
      const TensorSpec& spec = b.inferred()[k].spec;
      if (spec.is_static()) {
        stacked.push_back(InForm(e, b.batch(), result, Form::kStacked, result.example).ref());
        continue;
      }
      const Batched pooled = result.places ? result : Pooled(b.batch(), result, spec, e.Int(0));
      stacked.insert(stacked.end(), {pooled.tensor, pooled.places});
    }
    return e.status();
  };
  if (harmless) return run(b.context(), {}, outputs);
  const auto skip = [&](Context& inner, Inputs /*none*/, Outputs& zeros) {
    Emitter e(inner);
    for (const InferredOutput& output : b.inferred()) {
      if (output.spec.element) {
        const TensorSpec& item = output.spec.element->value;
        zeros.push_back(Fill(e.Ints(Join({0}, item.shape.dims())), e.Scalar(0, item.dtype)).ref());
        zeros.push_back(Fill(b.batch().InFront(e.Ints({2})), e.Int(0)).ref());
        continue;
      }
      const Expr sizes = b.batch().InFront(e.Ints(output.spec.shape.dims()));
      zeros.push_back(Fill(sizes, e.Scalar(0, output.spec.dtype)).ref());
    }
    return e.status();
  };
  const Expr needed = AnyExample(mask);
  UG_RETURN_IF_ERROR(b.status());
  return If(b.context(), *needed.tensor(), run, skip, {}, outputs);
}

// Whether the branches return tensors of known shapes, or new lists that can be pooled.
StatusOr<bool> CanMergeBranches(Batching& b) {
  const auto dense = [](const InferredOutput& output) { return output.spec.is_static(); };
  if (std::ranges::all_of(b.inferred(), dense)) return true;
  const auto fits = [&](const InferredOutput& output) {
    return dense(output) || CanPool(output.spec);
  };
  const auto is_list = [](const Batched& value) { return value.example.dtype == DType::kVariant; };
  if (!std::ranges::all_of(b.inferred(), fits) || std::ranges::any_of(b.operands(), is_list)) {
    return false;
  }
  BatchedValues results;
  const auto replay = [&](Context& inner, Inputs /*none*/, Outputs& /*unused*/) -> Status {
    for (const bool then : {true, false}) {
      UG_RETURN_IF_ERROR(ReplayBatched(inner, b.batch(), BranchOf(b.op(), then),
                                       b.operands().subspan(1), results));
    }
    return OkStatus();
  };
  UG_RETURN_IF_ERROR(BeginTrace(b.context(), "If", {}, replay).status());
  return std::ranges::all_of(
      results, [](const Batched& result) { return result.form != Form::kApart || result.places; });
}

}  // namespace

void BatchCall(Batching& b) { b.Check(CallBatched(b)); }

void BatchWhile(Batching& b) { b.Check(BatchedLoop(b).Emit()); }

void BatchIf(Batching& b) {
  if (!b.batched(0)) {
    b.Check(BranchTogether(b));
    return;
  }
  if (IsStateful(b.op()) || !std::ranges::all_of(b.operands(), CanStandIn)) return b.Decline();
  const StatusOr<bool> merges = CanMergeBranches(b);
  if (!b.Check(merges.status())) return;
  if (!*merges) return b.Decline();
  const Expr mask = b.input(0);
  Outputs yes, no;
  if (!b.Check(RunBranchFor(b, mask, BranchOf(b.op(), true), yes)) ||
      !b.Check(RunBranchFor(b, LogicalNot(mask), BranchOf(b.op(), false), no))) {
    return;
  }
  size_t next = 0;
  for (const InferredOutput& output : b.inferred()) {
    const Expr first(b, yes[next]), second(b, no[next]);
    ++next;
    if (output.spec.is_static()) {
      b.Output(ChooseExamples(mask, first, second, output.spec.shape.rank()));
      continue;
    }
    const Expr later = Expr(b, no[next]) + Vector({SizeAt(first, 0), b.Int(0)});
    b.results().push_back({.tensor = Apply<"ConcatV2">({first, second, b.Int(0)}).ref(),
                           .form = Form::kApart,
                           .example = output.spec,
                           .places = ChooseExamples(mask, {b, yes[next]}, later, 1).ref()});
    ++next;
  }
}

}  // namespace ug
