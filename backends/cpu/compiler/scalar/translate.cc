#include "backends/cpu/compiler/scalar/translate.h"

#include <algorithm>

#include "backends/cpu/compiler/scalar/writer.h"
#include "backends/cpu/routines/row_list.h"
#include "core/graph/control_flow.h"
#include "core/graph/replay.h"

namespace ug::scalar {
namespace {

using Code = PacketOp::Code;

// A longer program falls out of the caches.
constexpr int kMostOps = 40'000;

// Whether the body gets variable i from itself by changing a few rows.
bool IsUpdatedInPlace(const Graph& body, int i) {
  bool updated = false;
  for (int id = body.results[i]; id != body.parameters[i];) {
    const Node& node = body.producer(id);
    const OpDef& def = node.op.def();
    if (!def.reshapes() && !(def.updates() && def.indices >= 0)) return false;
    updated = updated || (def.updates() && body.constant(node.inputs[def.indices]) == nullptr);
    id = node.inputs[0];
  }
  return updated;
}

// Each method returns false where the graph cannot be translated.
class Translator {
 public:
  explicit Translator(Evaluator& evaluator, int64_t batch = 0)
      : writer_(evaluator, batch), batch_(batch) {}

  std::optional<Translation> OfLoop(const Op& loop, Inputs inputs) && {
    const Graph& body = *SubgraphAt(loop, 1);
    Values initial;
    for (int i = 0; i < body.parameters.size(); ++i) {
      const TensorSpec& spec = body.spec(body.parameters[i]);
      if (spec.is_static() && kLaneDTypes.contains(spec.dtype)) {
        Value& value = initial.emplace_back(Input(spec, StaysInMemory(body, i)));
        const Tensor* known = inputs[i]->value();
        if (value.cells && known != nullptr) value.cells = writer_.Constant(*known);
      } else if (spec.element && IsSmall(spec.element->value) &&
                 cpu::RowList::Holds(spec.element->value)) {
        initial.push_back(Stack(spec.element->value));
      } else {
        return std::nullopt;
      }
    }
    Values final;
    if (!Loop(loop, initial, std::vector<bool>(initial.size(), true), final)) return std::nullopt;
    for (int i = 0; i < final.size(); ++i) {
      Port& port = result_.inputs[i];
      port.pushed = writer_.arrays[initial[i].array].pushed;
      if (port.kind == Port::Kind::kDense && !IsInvariant(body, i)) {
        if (!Output(final[i], body.spec(body.parameters[i]))) return std::nullopt;
      } else if (final[i].array == initial[i].array && writer_.IsCurrent(final[i])) {
        result_.outputs.push_back(-1);
      } else {
        return std::nullopt;
      }
    }
    return Finish();
  }

  std::optional<Translation> OfNodes(const Graph& graph, absl::Span<const Node* const> nodes,
                                     const ValueIds& inputs, const ValueIds& outputs) && {
    Scope scope = {graph};
    for (const int id : inputs)
      scope.values[id] = Input(writer_.InLanes(graph.spec(id)), /*updated=*/false);
    for (const Node* node : nodes) {
      if (!Translate(scope, *node)) return std::nullopt;
    }
    for (const int id : outputs) {
      if (!Output(ValueIn(scope, id), writer_.InLanes(graph.spec(id)))) return std::nullopt;
    }
    return Finish();
  }

 private:
  // What has been translated of one graph.
  struct Scope {
    const Graph& graph;
    HashMap<int, Value> values = {};
    std::vector<int> uses = {};  // Those still to come, of each value. Empty if they are not known.
  };

  static bool StaysInMemory(const Graph& body, int i) {
    return !IsInvariant(body, i) &&
           (!IsSmall(body.spec(body.parameters[i])) || IsUpdatedInPlace(body, i));
  }

  Assembler& code() { return writer_.assembler(); }

  Translation Finish() {
    result_.program = std::move(code()).Finish();
    result_.lanes = writer_.width();
    result_.tables = std::move(writer_.tables);
    return std::move(result_);
  }

  Value Input(const TensorSpec& spec, bool updated) {
    const int pointer = code().NewPointer();
    result_.inputs.push_back({updated ? Port::Kind::kUpdated : Port::Kind::kDense, pointer});
    Value value = writer_.NewArray({.address = {pointer}, .writable = updated});
    if (!updated) value.cells = writer_.CellsOf(value, spec);
    return value;
  }

  Value Stack(const TensorSpec& row) {
    const int pointer = code().NewPointer();
    code().NewPointer();
    result_.inputs.push_back({Port::Kind::kStack, pointer, row});
    return writer_.NewArray({.address = {pointer}, .writable = true, .stack = true, .row = row});
  }

  bool Output(const Value& value, const TensorSpec& spec) {
    const std::optional<Cells> cells = writer_.CellsOf(value, spec);
    result_.outputs.push_back(code().NewPointer());
    if (cells) writer_.Store({result_.outputs.back()}, spec.dtype, *cells);
    return cells.has_value();
  }

  void Mark(Code kind, int label) { code().Append({.code = kind, .target = label}); }

  bool JumpUnless(const Value& condition, const TensorSpec& spec, int label) {
    const std::optional<Cells> cells = writer_.CellsOf(condition, spec);
    if (!cells || spec != TensorSpec{DType::kBool}) return false;
    code().Append({.code = Code::kJumpUnless,
                   .in = {writer_.Gather(*cells), kNoPacket, kNoPacket},
                   .target = label});
    Mark(Code::kLabel, code().NewLabel());
    return true;
  }

  // variables = next. Those in memory have mostly been changed there already.
  bool Assign(const Values& variables, const Values& next, const Graph& graph,
              const std::vector<bool>& skipped) {
    Cells to, from;
    std::vector<std::pair<int, Cells>> stores;
    for (int i = 0; i < variables.size(); ++i) {
      const Value& variable = variables[i];
      if (skipped[i] ||
          (!variable.cells && next[i].array == variable.array && writer_.IsCurrent(next[i]))) {
        continue;
      }
      std::optional<Cells> cells = writer_.CellsOf(next[i], graph.spec(graph.results[i]));
      if (!cells) return false;
      if (!variable.cells) {
        stores.emplace_back(i, *std::move(cells));
        continue;
      }
      to.insert(to.end(), variable.cells->begin(), variable.cells->end());
      from.insert(from.end(), cells->begin(), cells->end());
    }
    if (to.size() != from.size()) return false;
    for (const auto& [i, cells] : stores) {
      writer_.Store(writer_.arrays[variables[i].array].address, graph.spec(graph.results[i]).dtype,
                    cells);
    }
    writer_.Assign(to, from);
    return true;
  }

  // `last` tells for each input whether nothing reads it afterwards.
  bool Loop(const Op& op, const Values& inputs, const std::vector<bool>& last, Values& variables) {
    const Graph &cond = *SubgraphAt(op, 0), &body = *SubgraphAt(op, 1);
    std::vector<bool> invariant;
    Cells carried, initial;
    for (int i = 0; i < inputs.size(); ++i) {
      const TensorSpec& spec = body.spec(body.parameters[i]);
      invariant.push_back(IsInvariant(body, i));
      if (invariant[i]) {
        variables.push_back(inputs[i]);
      } else if (StaysInMemory(body, i)) {
        const std::optional<int> array = writer_.Writable(inputs[i], spec, last[i]);
        if (!array) return false;
        variables.push_back(writer_.Changed(*array));
      } else {
        const std::optional<Cells> cells = writer_.CellsOf(inputs[i], spec);
        if (!cells) return false;
        const Cells variable = writer_.NewVariable(std::ssize(*cells));
        carried.insert(carried.end(), variable.begin(), variable.end());
        initial.insert(initial.end(), cells->begin(), cells->end());
        variables.push_back({variable});
      }
    }
    writer_.Assign(carried, initial);

    const int head = code().NewLabel(), exit = code().NewLabel();
    const std::vector<Array> before = writer_.arrays;
    code().Open(Assembler::Scope::kLoop, CellWriter::PacketsOf(carried));
    Mark(Code::kLabel, head);
    code().Append({Code::kPoll});
    Values verdict, next;
    if (!Body(cond, variables, verdict) || !IsUnchanged(before, {}) ||
        !JumpUnless(verdict[0], cond.spec(cond.results[0]), exit) || !Body(body, variables, next) ||
        !Assign(variables, next, body, invariant)) {
      return false;
    }
    Mark(Code::kJump, head);
    Mark(Code::kLabel, exit);
    code().Close();
    std::vector<int> own;
    for (int i = 0; i < variables.size(); ++i) {
      if (invariant[i] || variables[i].cells) continue;
      own.push_back(variables[i].array);
      variables[i] = writer_.Changed(own.back());
    }
    // The next trip would read what this one has left in any other array.
    return IsUnchanged(before, own);
  }

  bool IsUnchanged(const std::vector<Array>& before, const std::vector<int>& except) const {
    for (int i = 0; i < before.size(); ++i) {
      if (writer_.arrays[i].version != before[i].version && std::ranges::count(except, i) == 0)
        return false;
    }
    return true;
  }

  bool Branch(const Graph& graph, const Node& node, const Values& inputs, Values& outputs) {
    const Values arguments(inputs.begin() + 1, inputs.end());
    const int otherwise = code().NewLabel(), end = code().NewLabel();
    for (const int id : node.outputs) {
      const TensorSpec& spec = graph.spec(id);
      outputs.push_back(IsSmall(spec) ? Value{writer_.NewVariable(spec.shape.size())} : Value());
    }
    if (!JumpUnless(inputs[0], graph.spec(node.inputs[0]), otherwise)) return false;
    const std::vector<Array> before = writer_.arrays;
    std::vector<int> changed;
    for (int side = 0; side < 2; ++side) {
      const Graph& branch = *SubgraphAt(node.op, side);
      code().Open(Assembler::Scope::kBranch);
      Values results;
      if (!Body(branch, arguments, results)) return false;
      // A large result or a list is an array from before, the same on both sides.
      for (int i = 0; side == 0 && i < outputs.size(); ++i) {
        if (outputs[i].cells) continue;
        if (results[i].array < 0 || results[i].array >= before.size()) return false;
        outputs[i].array = results[i].array;
      }
      if (!Assign(outputs, results, branch, std::vector<bool>(outputs.size()))) return false;
      code().Close();
      if (side == 0) Mark(Code::kJump, end);
      Mark(Code::kLabel, side == 0 ? otherwise : end);
      for (int i = 0; i < before.size(); ++i) {
        if (std::exchange(writer_.arrays[i].version, before[i].version) != before[i].version)
          changed.push_back(i);
      }
    }
    for (const int array : changed) writer_.Changed(array);
    for (Value& output : outputs) {
      if (!output.cells) output.version = writer_.arrays[output.array].version;
    }
    return true;
  }

  bool Body(const Graph& graph, const Values& arguments, Values& results) {
    Scope scope = {.graph = graph, .uses = CountUses(graph)};
    for (int i = 0; i < arguments.size(); ++i) scope.values[graph.parameters[i]] = arguments[i];
    const std::vector<bool> needed = NeededNodes(graph, {}, graph.results, true);
    for (int n = 0; n < graph.nodes.size(); ++n) {
      const Node& node = graph.nodes[n];
      if (needed[n] && !node.op.def().source() && !Translate(scope, node)) return false;
    }
    for (const int id : graph.results) {
      if (id == kNoValue) return false;
      results.push_back(ValueIn(scope, id));
    }
    return true;
  }

  Value ValueIn(Scope& scope, int id) {
    const Tensor* constant = scope.graph.constant(id);
    if (constant != nullptr && !scope.values.contains(id)) {
      scope.values[id] = writer_.ValueOf(*constant);
    }
    return scope.values[id];
  }

  bool Translate(Scope& scope, const Node& node) {
    Values inputs, outputs;
    std::vector<bool> last;
    for (const int id : node.inputs) {
      inputs.push_back(ValueIn(scope, id));
      last.push_back(!scope.uses.empty() && --scope.uses[id] == 0);
    }
    result_.worth += WorthOf(scope.graph, node, batch_, writer_.width());
    const bool done =
        node.op.Is(OpKind::kLoop) ? Loop(node.op, inputs, last, outputs)
        : node.op.Is(OpKind::kBranch)
            ? Branch(scope.graph, node, inputs, outputs)
            : writer_.Write(scope.graph, node, inputs, !last.empty() && last[0], outputs);
    if (!done || code().size() > kMostOps) return false;
    for (int i = 0; i < outputs.size(); ++i) scope.values[node.outputs[i]] = std::move(outputs[i]);
    return true;
  }

  Writer writer_;
  const int64_t batch_;
  Translation result_;
};

}  // namespace

std::optional<Translation> TranslateLoop(const Op& loop, Inputs inputs, Evaluator& evaluator) {
  return Translator(evaluator).OfLoop(loop, inputs);
}

std::optional<Translation> TranslateNodes(const Graph& graph, absl::Span<const Node* const> nodes,
                                          const ValueIds& inputs, const ValueIds& outputs,
                                          int64_t batch, Evaluator& evaluator) {
  return Translator(evaluator, batch).OfNodes(graph, nodes, inputs, outputs);
}

}  // namespace ug::scalar
