#include "backends/stablehlo/module.h"

#include <algorithm>
#include <cmath>

#include "absl/strings/ascii.h"
#include "absl/strings/str_join.h"
#include "backends/stablehlo/lowering.h"
#include "core/graph/replay.h"
#include "core/graph/unsupported.h"
#include "core/passes/passes.h"

namespace ug::hlo {
namespace {

Item ParameterLike(Builder& builder, const Item& form) {
  Item item = Map(form, [&](const Value& x) { return builder.Declare(x.dtype, x.dims); });
  if (item.list) item.value.fact.range = {0, item.list->capacity};
  return item;
}

// The form of a tensor of this spec, or one that a list of it may have.
std::optional<Item> FormOf(const TensorSpec& spec) {
  if (spec.is_static()) return Value{.dtype = spec.dtype, .dims = spec.shape.dims()};
  const std::optional<Item> element = spec.element ? FormOf(spec.element->value) : std::nullopt;
  if (!element) return std::nullopt;
  Item list = Value{.dtype = DType::kInt32};
  list.list = {spec.element->value.dtype, spec.element->value.shape, 1};
  list.rows = {Map(*element, [](Value x) {
    x.dims.insert(x.dims.begin(), 1);
    return x;
  })};
  return list;
}

// A name that MLIR takes without quotes.
std::string Identifier(std::string name) {
  std::ranges::replace_if(
      name, [](char c) { return !absl::ascii_isalnum(c); }, '_');
  return "unigrad_" + name;
}

// `aliases` has for some of the parameters the result that takes over its buffer.
std::string TextOf(const std::string& name, Writer& writer, Values parameters,
                   const std::map<size_t, size_t>& aliases, const Values& results) {
  Builder& builder = writer.builder();
  const Value& fuel = writer.first_state();
  std::string start;
  if (writer.progress().burns_fuel) {
    parameters.push_back(fuel);
  } else if (writer.progress().state.id != fuel.id) {
    start = Message("    ", fuel.Name(), " = stablehlo.constant dense<1> : ", fuel.Type(), "\n");
  }
  std::vector<std::string> declarations;
  for (const Value& parameter : parameters) declarations.push_back(DeclarationsOf({parameter}));
  for (const auto& [parameter, result] : aliases) {
    absl::StrAppend(&declarations[parameter], " {tf.aliasing_output = ", result, " : i32}");
  }
  builder.Emit({}, "func.return", results);
  return Message("module @", Identifier(name), " {\n  func.func public @main(",
                 absl::StrJoin(declarations, ", "), ") -> (", TypesOf(results), ") {\n", start,
                 writer.prologue(), builder.text(), "  }\n}\n");
}

// An op with no inputs and no effects gives what it gives now, as an optimizer's settings do.
StatusOr<GraphRef> FreezeSettings(const Graph& graph, Evaluator& evaluator) {
  const auto freeze = [&](GraphBuilder& builder, const Node& node, Inputs inputs,
                          Outputs& outputs) {
    if (!inputs.empty() || node.op.def().stateful || node.op.def().custom) {
      return IsControlFlow(node.op) ? builder.Execute(node.op, inputs, outputs)
                                    : EmitSimplified(builder, node.op, inputs, outputs);
    }
    const Status status = evaluator.Execute(node.op, inputs, outputs);
    for (TensorRef& output : outputs) output = Tensor::AsLiteral(*output);
    return status;
  };
  return Rewrite(graph, evaluator, freeze);
}

StatusOr<GraphRef> PrepareExport(const Closure& closure, absl::Span<const TensorSpec> signature,
                                 Evaluator& evaluator) {
  const Graph& graph = *closure.graph;
  UG_RETURN_IF_ERROR(
      RefuseUnsupported(FindUnsupported(graph, NeededNodes(graph, {}, graph.results, true))));
  Outputs arguments;
  for (const TensorSpec& spec : signature) {
    if (!spec.is_static()) {
      return InvalidArgument("input ", arguments.size(), " is ", spec,
                             ", but StableHLO is written for tensors of known shape");
    }
    arguments.push_back(Tensor::Over(spec, nullptr, nullptr));
  }
  for (const TensorRef& capture : closure.captures) {
    if (capture->trace() != nullptr) return EscapedTensor(graph.name, *capture);
    UG_ASSIGN_OR_RETURN(arguments.emplace_back(), capture->OnHost());
  }
  const auto keeps = [](const Op& op, Inputs) -> StatusOr<bool> { return HasRule(op); };
  UG_ASSIGN_OR_RETURN(GraphRef ready, Specialize(graph, Borrow(arguments), keeps, evaluator));
  UG_ASSIGN_OR_RETURN(ready, Everywhere<FreezeSettings>(*ready, evaluator));
  for (const Pass pass : SharedPasses()) {
    UG_ASSIGN_OR_RETURN(ready, pass(*ready, evaluator));
  }
  return ready;
}

}  // namespace

bool HasRule(const Op& op) { return RuleTable::Get().Find(op.def()) != nullptr; }

StatusOr<Module> WriteModule(const Graph& graph, const Items& forms,
                             const std::vector<bool>& donated, Options options) {
  Writer writer(std::move(options));
  Items arguments;
  for (const Item& form : forms) arguments.push_back(ParameterLike(writer.builder(), form));
  Module module;
  UG_ASSIGN_OR_RETURN(module.results, writer.WriteGraph(graph, arguments));
  module.constants = writer.constant_arguments();
  module.burns_fuel = writer.progress().burns_fuel;
  module.checks = writer.progress().checks;
  module.consumes.resize(forms.size());

  Values parameters, results = Flatten(module.results);
  const bool runs_once =
      !module.burns_fuel &&
      std::ranges::count(module.checks, nullptr, &Check::body) == module.checks.size();
  std::multimap<std::string, size_t> free;  // Results by their types, each in order.
  for (size_t r = 0; r < results.size(); ++r) free.emplace(results[r].Type(), r);
  std::map<size_t, size_t> aliases;
  for (size_t i = 0; i < arguments.size(); ++i) {
    const auto [heir, end] = free.equal_range(arguments[i].value.Type());
    if (runs_once && donated[i] && heir != end) {
      module.consumes[i] = true;
      aliases[parameters.size()] = heir->second;
      free.erase(heir);
    }
    for (Value& value : Flatten({arguments[i]})) parameters.push_back(std::move(value));
  }
  for (const Value& constant : writer.constant_parameters()) parameters.push_back(constant);
  if (module.returns_state()) results.push_back(writer.progress().state);
  module.text = TextOf(graph.name, writer, std::move(parameters), aliases, results);
  return module;
}

std::vector<Status> FindObstacles(const Graph& graph, bool takes_lists) {
  Writer writer({});
  Items items(graph.values.size());
  std::vector<bool> only_loops(items.size(), takes_lists);
  for (const Node& node : graph.nodes) {
    for (const int id : node.inputs) only_loops[id] = only_loops[id] && node.op.Is(OpKind::kLoop);
  }
  const std::vector<bool> needed = NeededNodes(graph, {}, graph.results, true);
  std::vector<Status> obstacles(graph.nodes.size());
  for (int n = 0; n < graph.nodes.size(); ++n) {
    const Node& node = graph.nodes[n];
    const bool parameter = node.op.Is(OpKind::kParameter);
    if (needed[n]) {
      writer.builder().Block([&] { obstacles[n] = writer.WriteNode(graph, node, items); });
    }
    if (obstacles[n].ok() && !parameter) continue;
    for (const int id : node.outputs) {
      const std::optional<Item> form = FormOf(graph.spec(id));
      if (form && (!form->list || (parameter && only_loops[id]))) {
        items[id] = ParameterLike(writer.builder(), *form);
      }
    }
  }
  return obstacles;
}

StatusOr<std::string> Export(const Closure& closure, absl::Span<const TensorSpec> signature,
                             Evaluator& evaluator) {
  UG_ASSIGN_OR_RETURN(const GraphRef graph, PrepareExport(closure, signature, evaluator));
  Writer writer({.standalone = true});
  Items arguments;
  for (const TensorSpec& spec : signature) {
    arguments.push_back(writer.builder().Declare(spec.dtype, spec.shape.dims()));
  }
  UG_ASSIGN_OR_RETURN(Items results, writer.WriteGraph(*graph, arguments));
  for (Item& result : results) {
    if (result.list)
      return InvalidArgument("StableHLO has no lists, so stack one that is a result");
    if (writer.progress().checks.empty() || !IsInexact(result.value.dtype)) continue;
    result.value = Select(writer.progress().state > 0, result.value, NAN);
  }
  return TextOf(graph->name, writer, Flatten(arguments), {}, Flatten(results));
}

}  // namespace ug::hlo
