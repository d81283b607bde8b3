#include "backends/stablehlo/writer.h"

#include <algorithm>

#include "backends/stablehlo/lowering.h"
#include "core/graph/replay.h"

namespace ug::hlo {
namespace {

// A compiler is slow to parse and fold a constant with more.
constexpr size_t kMostConstantBytes = 1024;

// Why the rule cannot take the node; empty if it can.
std::string Objection(const Rule* rule, const Graph& graph, const Node& node, const Items& items) {
  const OpDef& def = node.op.def();
  if (rule == nullptr) return def.custom ? "it is a custom op" : "it has no lowering";
  if (!rule->lower) return rule->reason;
  const auto fixed = [&](int id) {
    return graph.spec(id).is_static() || graph.spec(id).dtype == DType::kVariant;
  };
  if (!std::ranges::all_of(node.inputs, fixed) || !std::ranges::all_of(node.outputs, fixed)) {
    return "a shape depends on values";
  }
  const int count = static_cast<int>(node.inputs.size());
  for (int i = 0; i < count; ++i) {
    const Tensor& input = *graph.values[node.inputs[i]];
    if (input.value() != nullptr) continue;
    if (!items[node.inputs[i]].value) return "it reads a list that is on the host";
    // The shape rule has not seen the value, and would check it.
    const InputDef& declared = def.InputFor(i, count);
    if (!declared.differentiable && kIntegers.contains(input.dtype()) && input.size() > 0 &&
        i != def.indices && std::ranges::count(rule->variable_inputs, i) == 0) {
      return declared.name + " is not a constant";
    }
  }
  return "";
}

}  // namespace

Writer::Writer(Options options)
    : options_(std::move(options)),
      first_state_(builder_.Declare(DType::kInt64, {})),
      progress_{first_state_} {}

void Writer::Require(const Value& holds, Check check) {
  if (holds.fact.range.low == 1 || holds.size() == 0) return;
  const Value all = Reduce(Reduction::kMin, holds, Axes(0, holds.rank()));
  Value& state = progress_.state;
  state = Select(all | (state <= 0), state, -1 - static_cast<double>(progress_.checks.size()));
  progress_.checks.push_back(std::move(check));
}

Writer::Readers Writer::ReadersOf(const Graph& graph, int id) {
  std::vector<Readers>& readers = readers_[&graph];
  if (readers.empty()) {
    readers.resize(graph.values.size());
    for (const Node& node : graph.nodes) {
      const Op& op = node.op;
      const bool product = op.Is("Mul") || op.Is("MulNoNan") || op.Is("_MulAbsorbing");
      for (const int input : node.inputs) {
        readers[input].count += op.def().elementwise() ? 1 : 2;
        readers[input].all_products &= product;
      }
    }
  }
  return readers[id];
}

Value Writer::Constant(const Tensor& tensor) {
  if (tensor.size() <= 1) return hlo::Constant(builder_, tensor);
  Value& value = constants_[{tensor.data(), tensor.dtype(), tensor.dims()}];
  if (value) return value;
  if (options_.standalone || tensor.bytes() <= kMostConstantBytes) {
    prologue_ += builder_.Outermost([&] { value = hlo::Constant(builder_, tensor); });
    return value;
  }
  value = builder_.Declare(tensor.dtype(), tensor.dims());
  value.fact = FactOf(tensor);
  constant_parameters_.push_back(value);
  constant_arguments_.push_back(tensor.Alias());
  return value;
}

Item Writer::Read(const Graph& graph, const Items& items, int id) {
  const Tensor* known = graph.values[id]->value();
  return known != nullptr ? Constant(*known) : items[id];
}

Status Writer::WriteNode(const Graph& graph, const Node& node, Items& items) {
  if (IsGiven(graph, node)) return OkStatus();
  const Rule* rule = RuleTable::Get().Find(node.op.def());
  Lowering lowering(*this, graph, node, items, rule != nullptr && rule->widens);
  if (const std::string objection = Objection(rule, graph, node, items); !objection.empty()) {
    lowering.Refuse(objection);
  } else {
    rule->lower(lowering);
  }
  UG_RETURN_IF_ERROR(lowering.status());
  for (int i = 0; i < node.outputs.size(); ++i) {
    Item& output = items[node.outputs[i]] = lowering.outputs()[i];
    if (!output.list) output.value = Convert(output.value, graph.spec(node.outputs[i]).dtype);
  }
  return OkStatus();
}

StatusOr<Items> Writer::WriteGraph(const Graph& graph, const Items& arguments) {
  Items items(graph.values.size());
  for (int i = 0; i < arguments.size(); ++i) items[graph.parameters[i]] = arguments[i];
  const std::vector<bool> needed = NeededNodes(graph, {}, graph.results, true);
  for (int n = 0; n < graph.nodes.size(); ++n) {
    if (needed[n]) UG_RETURN_IF_ERROR(WriteNode(graph, graph.nodes[n], items));
  }
  Items results;
  for (const int id : graph.results) {
    if (id != kNoValue) results.push_back(Read(graph, items, id));
  }
  return results;
}

bool IsGiven(const Graph& graph, const Node& node) {
  const auto known = [&](int id) { return graph.values[id]->value() != nullptr; };
  return node.op.def().source() ||
         (!IsStateful(node.op) && std::ranges::all_of(node.outputs, known));
}

}  // namespace ug::hlo
