#include "core/transforms/forward/custom_tangents.h"

#include <algorithm>

#include "core/transforms/forward/forward_mode.h"
#include "core/transforms/forward/rules.h"
#include "core/transforms/forward/transposition.h"
#include "core/transforms/reverse/custom_call.h"

namespace ug {
namespace {

// `arguments` are the inputs, the outputs and the tangents.
Status CallTangentRule(const Function& rule, Context& context, Inputs arguments, size_t num_outputs,
                       Outputs& tangents) {
  UG_RETURN_IF_ERROR(rule.Call(context, arguments, tangents));
  if (tangents.size() != num_outputs) {
    return InvalidArgument(rule.name(), ": returns ", tangents.size(), " tangents for ",
                           num_outputs, " outputs");
  }
  const Inputs outputs = arguments.subspan((arguments.size() - num_outputs) / 2, num_outputs);
  for (size_t k = 0; k < num_outputs; ++k) {
    if (!HasTangents(outputs[k]->dtype())) tangents[k] = nullptr;
    if (!tangents[k] || (tangents[k]->dtype() == outputs[k]->dtype() &&
                         Unify(tangents[k]->shape(), outputs[k]->shape()))) {
      continue;
    }
    return InvalidArgument(rule.name(), ": the tangent of output ", k, " is ", tangents[k]->spec(),
                           ", but the output is ", outputs[k]->spec());
  }
  return OkStatus();
}

// The function's own inputs come first, and then those that have their ordinary derivative.
void AddCustomTangents(Forward& f, const Function& backward, int num_outputs) {
  const Function* rule = backward.tangent_rule();
  const int n = static_cast<int>(f.op().Int("num_inputs"));
  AddTransposedGradient(f, rule != nullptr ? n : 0, num_outputs);
  if (rule == nullptr || std::ranges::all_of(f.tangents().first(n), &Tangent::absent)) return;
  Outputs arguments(f.inputs().begin(), f.inputs().begin() + n), terms;
  arguments.insert(arguments.end(), f.outputs().begin(), f.outputs().begin() + num_outputs);
  for (int i = 0; i < n; ++i) {
    arguments.push_back((f.tangent(i) ? f.tangent(i) : ZerosLike(f.input(i))).ref());
  }
  if (!f.ok()) return;
  if (!f.Check(CallTangentRule(*rule, f.context(), Borrow(arguments), num_outputs, terms))) return;
  for (int k = 0; k < num_outputs; ++k) {
    f.Add(k, {f, terms[k]}, [] { return Expr(); });
    f.results()[k].rough = true;
  }
}

}  // namespace

void CustomGradientForward(Forward& f) {
  AddCustomTangents(f, f.op().attr("backward").As<Function>(),
                    static_cast<int>(f.outputs().size()));
}

void CustomCallForward(Forward& f) {
  const int num_results = static_cast<int>(f.op().Int("num_results"));
  AddCustomTangents(f, *BackwardOfRun(f.op(), f.inputs(), Borrow(f.outputs())), num_results);
  if (f.outputs().size() == num_results || !f.ok()) return;
  // A tape above this reads the residuals, which have their ordinary derivatives.
  const Graph& graph = f.op().attr("f").As<Graph>();
  Tangents ordinary;
  if (graph.stateful) {
    const Status missing = absl::UnimplementedError(
        Message(graph.name, ": the derivative of a residual would run a stateful op again"));
    ordinary.resize(f.outputs().size(), {.missing = missing});
  } else if (Outputs again; !f.Check(ReplayForward(f.plain(), f.context(), graph, f.inputs(),
                                                   f.tangents(), again, ordinary))) {
    return;
  }
  std::move(ordinary.begin() + num_results, ordinary.end(), f.results().begin() + num_results);
}

Ref<const Function> BackwardFor(Ref<const Function> tangent_rule, int num_outputs) {
  const auto model = [rule = tangent_rule, num_outputs](Context& context, Inputs given,
                                                        Outputs& gradients) -> Status {
    const Inputs point = given.first(given.size() - num_outputs);
    const auto map = [&](Context& inner, Inputs tangents, Outputs& results) {
      TensorPointers arguments(point.begin(), point.end());
      arguments.insert(arguments.end(), tangents.begin(), tangents.end());
      return CallTangentRule(*rule, inner, arguments, num_outputs, results);
    };
    Transposition transposition;
    UG_RETURN_IF_ERROR(transposition.Record(context, map, point.first(point.size() - num_outputs)));
    return transposition.Apply(context, given.last(num_outputs), gradients);
  };
  const auto backward =
      New<Function>(tangent_rule->name(), Function::kVariadic, model,
                    /*traces=*/false, nullptr, Function::Parts{tangent_rule.get()});
  backward->set_tangent_rule(std::move(tangent_rule));
  return backward;
}

}  // namespace ug
