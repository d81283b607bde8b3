#include "core/transforms/forward/control.h"

#include <array>

#include "core/function/recent.h"
#include "core/graph/control_flow.h"
#include "core/transforms/bodies.h"
#include "core/transforms/forward/forward_mode.h"

namespace ug {
namespace {

// Which tensors stand for a tangent where it enters or leaves a graph, and what else is known of
// it.
struct TangentForm {
  TangentForm() = default;
  explicit TangentForm(const Tangent& tangent)
      : present(tangent.value),
        with_reach(tangent.reach),
        rough(tangent.rough),
        missing(tangent.missing) {}

  bool operator==(const TangentForm&) const = default;

  // The form that can express both. An absent tangent is all exact zeros.
  TangentForm With(const Tangent& tangent) const {
    const TangentForm other(tangent);
    TangentForm both = *this;
    both.missing.Update(other.missing);
    both.present = both.missing.ok() && (present || other.present);
    both.with_reach = both.present && (with_reach || other.with_reach || present != other.present);
    both.rough = rough || other.rough;
    return both;
  }

  int size() const { return (present ? 1 : 0) + (with_reach ? 1 : 0); }

  void Append(const Tangent& tangent, const Expr& like, Outputs& tensors) const {
    if (present) tensors.push_back(tangent.value ? tangent.value : ZerosLike(like).ref());
    if (!with_reach) return;
    // Sums of reaches would grow without bound along a loop.
    const Expr reach = ReachOf(tangent, like);
    tensors.push_back((tangent.reach && IsInexact(like.dtype()) ? Indicator(reach) : reach).ref());
  }

  // Takes its tensors off the front.
  Tangent Take(Inputs& tensors) const {
    Tangent tangent{TensorRef(present ? tensors[0] : nullptr),
                    TensorRef(with_reach ? tensors[1] : nullptr), missing, rough};
    tensors.remove_prefix(size());
    return tangent;
  }

  bool present = false;
  bool with_reach = false;
  bool rough = false;
  Status missing;
};

// The forms of some values. Packed, the values come first and then their tangents.
struct TangentForms : std::vector<TangentForm> {
  TangentForms() = default;
  explicit TangentForms(absl::Span<const Tangent> tangents)
      : vector(tangents.begin(), tangents.end()) {}

  Status Pack(Context& context, Inputs values, absl::Span<const Tangent> tangents,
              Outputs& packed) const {
    Emitter e(context);
    packed = Outputs(values.begin(), values.end());
    for (size_t i = 0; i < size(); ++i) (*this)[i].Append(tangents[i], {e, values[i]}, packed);
    return e.status();
  }

  void Unpack(Inputs packed, Outputs& values, Tangents& tangents) const {
    values = Outputs(packed.begin(), packed.begin() + size());
    packed.remove_prefix(size());
    tangents.clear();
    for (const TangentForm& form : *this) tangents.push_back(form.Take(packed));
  }

  std::vector<TensorSpec> PackedSpecs(std::vector<TensorSpec> specs) const {
    for (size_t i = 0; i < size(); ++i) {
      const TensorSpec like = specs[i];
      specs.insert(specs.end(), (*this)[i].size(), like);
    }
    return specs;
  }
};

// A graph for the forms of its parameters' tangents.
struct ForwardGraph final : Object {
  TangentForms inputs;
  TangentForms outputs;
  Closure closure;
};

struct ForwardGraphs final : Object {
  Recent<ForwardGraph, 16> recent;
};

StatusOr<Ref<const ForwardGraph>> TraceForwardCall(Forward& f, const Graph& graph) {
  const auto made = New<ForwardGraph>();
  made->inputs = TangentForms(f.tangents());
  const auto replay = [&](Context& inner, Inputs /*none*/, Outputs& packed) -> Status {
    auto& builder = static_cast<GraphBuilder&>(inner);
    Outputs parameters = AddParametersOf(graph, builder);
    const std::vector<TensorSpec> specs = made->inputs.PackedSpecs(ParameterSpecs(graph));
    while (parameters.size() < specs.size()) {
      parameters.push_back(builder.AddParameter(specs[parameters.size()]));
    }
    Outputs inputs, outputs;
    Tangents tangents, results;
    made->inputs.Unpack(Borrow(parameters), inputs, tangents);
    UG_RETURN_IF_ERROR(
        ReplayForward(inner, inner, graph, Borrow(inputs), tangents, outputs, results));
    made->outputs = TangentForms(results);
    return made->outputs.Pack(inner, Borrow(outputs), results, packed);
  };
  UG_ASSIGN_OR_RETURN(made->closure, TraceBody(f.plain(), graph.name + "_jvp", {}, replay));
  return Ref<const ForwardGraph>(made);
}

Status CallWithTangents(Forward& f) {
  const Graph& graph = f.op().attr("f").As<Graph>();
  const TangentForms forms(f.tangents());
  const auto serves = [&](const ForwardGraph& known) { return known.inputs == forms; };
  const auto trace = [&] { return TraceForwardCall(f, graph); };
  UG_ASSIGN_OR_RETURN(const Ref<const ForwardGraph> joint,
                      f.plain().trace() == nullptr
                          ? graph.Attachment<ForwardGraphs>().recent.FindOrMake(serves, trace)
                          : trace());
  Outputs inputs, outputs;
  UG_RETURN_IF_ERROR(forms.Pack(f.context(), f.inputs(), f.tangents(), inputs));
  UG_RETURN_IF_ERROR(f.context().Execute(Op(f.op()).Set("f", joint->closure.graph),
                                         WithCaptures(Borrow(inputs), joint->closure), outputs));
  joint->outputs.Unpack(Borrow(outputs), f.outputs(), f.results());
  return OkStatus();
}

class LoopWithTangents {
 public:
  explicit LoopWithTangents(Forward& f)
      : f_(f), body_(f.op().attr("body").As<Graph>()), carried_(CarriedVariables(body_)) {
    for (const int i : carried_) {
      forms_.emplace_back(f.tangents()[i]);
      specs_.push_back(Relax(f.inputs()[i]->spec(), body_.spec(body_.parameters[i])));
    }
  }

  Status Emit() {
    UG_ASSIGN_OR_RETURN(const Closure body, TraceToFixedPoint());
    const auto test = [&](Context& inner, Inputs packed, Outputs& results) {
      Outputs values;
      Tangents tangents;
      Unpack(packed, values, tangents);
      return ReplayNeeded(f_.op().attr("cond").As<Graph>(), inner, std::move(values), results);
    };
    Outputs initial, final;
    UG_RETURN_IF_ERROR(Pack(f_.context(), f_.inputs(), f_.tangents(), initial));
    UG_RETURN_IF_ERROR(EmitWhile(f_.context(), test, Replaying{body}, Borrow(initial), final));
    Unpack(Borrow(final), f_.outputs(), f_.results());
    for (int i = 0; i < f_.num_inputs(); ++i) {
      if (IsInvariant(body_, i)) UG_RETURN_IF_ERROR(Refresh(f_.plain(), f_.outputs()[i]));
    }
    return OkStatus();
  }

 private:
  // A variable may come to have a tangent only after several trips.
  StatusOr<Closure> TraceToFixedPoint() {
    const auto step = [&](Context& inner, Inputs packed, Outputs& next) -> Status {
      Outputs values, outputs;
      Tangents tangents, results;
      Unpack(packed, values, tangents);
      UG_RETURN_IF_ERROR(
          ReplayForward(inner, inner, body_, Borrow(values), tangents, outputs, results));
      for (size_t k = 0; k < carried_.size(); ++k) forms_[k] = forms_[k].With(results[carried_[k]]);
      return Pack(inner, Borrow(outputs), results, next);
    };
    while (true) {
      const TangentForms before = forms_;
      UG_ASSIGN_OR_RETURN(Closure body,
                          TraceBody(f_.context(), body_.name, forms_.PackedSpecs(specs_), step));
      if (forms_ == before) return body;
    }
  }

  // Both go between all of the loop's operands and the carried ones, packed.
  Status Pack(Context& context, Inputs values, absl::Span<const Tangent> tangents,
              Outputs& packed) const {
    TensorPointers own_values;
    Tangents own_tangents;
    for (const int i : carried_) {
      own_values.push_back(values[i]);
      own_tangents.push_back(tangents[i]);
    }
    return forms_.Pack(context, own_values, own_tangents, packed);
  }

  void Unpack(Inputs packed, Outputs& values, Tangents& tangents) const {
    Outputs own_values;
    Tangents own_tangents;
    forms_.Unpack(packed, own_values, own_tangents);
    values = Outputs(f_.inputs().begin(), f_.inputs().end());
    tangents.assign(f_.tangents().begin(), f_.tangents().end());
    for (size_t k = 0; k < carried_.size(); ++k) {
      values[carried_[k]] = std::move(own_values[k]);
      tangents[carried_[k]] = std::move(own_tangents[k]);
    }
  }

  Forward& f_;
  const Graph& body_;
  const std::vector<int> carried_;
  TangentForms forms_;
  std::vector<TensorSpec> specs_;
};

Status BranchWithTangents(Forward& f) {
  std::array<Outputs, 2> values;
  std::array<Tangents, 2> tangents;
  std::array<OpenTrace, 2> traces;
  for (const int side : {0, 1}) {
    const Graph& graph = f.op().attr_at(side).As<Graph>();
    const auto replay = [&](Context& inner, Inputs /*none*/, Outputs& /*later*/) {
      return ReplayForward(inner, inner, graph, f.inputs().subspan(1), f.tangents().subspan(1),
                           values[side], tangents[side]);
    };
    UG_ASSIGN_OR_RETURN(traces[side], BeginTrace(f.context(), graph.name, {}, replay));
  }
  TangentForms forms(tangents[0]);
  for (size_t k = 0; k < forms.size(); ++k) forms[k] = forms[k].With(tangents[1][k]);
  std::array<Closure, 2> branches;
  for (const int side : {0, 1}) {
    OpenTrace& trace = traces[side];
    UG_RETURN_IF_ERROR(
        forms.Pack(*trace.builder, Borrow(values[side]), tangents[side], trace.results));
    UG_ASSIGN_OR_RETURN(branches[side], trace.Finish());
  }
  Outputs packed;
  UG_RETURN_IF_ERROR(EmitIf(f.context(), *f.inputs()[0], Replaying{branches[0]},
                            Replaying{branches[1]}, {}, packed));
  forms.Unpack(Borrow(packed), f.outputs(), f.results());
  return OkStatus();
}

}  // namespace

void CallForward(Forward& f) { f.Check(CallWithTangents(f)); }

void WhileForward(Forward& f) { f.Check(LoopWithTangents(f).Emit()); }

void IfForward(Forward& f) { f.Check(BranchWithTangents(f)); }

}  // namespace ug
