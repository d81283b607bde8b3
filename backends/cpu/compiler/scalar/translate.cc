#include "backends/cpu/compiler/scalar/translate.h"

#include "backends/cpu/compiler/scalar/writer.h"
#include "core/graph/control_flow.h"
#include "core/graph/replay.h"
#include "core/passes/rewrite.h"

namespace ug::scalar {
namespace {

using Code = CellOp::Code;
using Kind = Variable::Kind;

constexpr size_t kMostOps = 4000;

// Each method returns false where the loop cannot be translated.
class Translator {
 public:
  explicit Translator(Evaluator& evaluator) : writer_(program_, evaluator) {}

  std::optional<CellProgram> Run(const Op& loop) && {
    const Graph& body = loop.attr("body").As<Graph>();
    Values variables;
    for (const int id : body.parameters) {
      const TensorSpec& spec = body.spec(id);
      const int index = static_cast<int>(variables.size());
      if (IsTiny(spec)) {
        program_.variables.push_back({Kind::kCells, spec, static_cast<int>(program_.cells.size())});
        variables.push_back({writer_.NewCells(spec.shape.size())});
      } else if (spec.is_static() && spec.shape.rank() > 0) {
        program_.variables.push_back({Kind::kArray, spec, program_.num_arrays++});
        variables.push_back({{}, index});
      } else if (spec.element && spec.element->value.dtype != DType::kInvalid &&
                 IsTiny(spec.element->value) && spec.element->value.shape.size() > 0) {
        program_.variables.push_back({Kind::kStack, spec.element->value, program_.num_stacks++});
        variables.push_back({{}, index});
      } else {
        return std::nullopt;
      }
    }
    if (!Loop(loop, variables)) return std::nullopt;
    return std::move(program_);
  }

 private:
  // to = from, all at once: a source may be a destination too.
  bool Assign(const Values& to, const Values& from) {
    Dims targets;
    Dims sources;
    for (size_t i = 0; i < to.size(); ++i) {
      if (to[i].variable != from[i].variable || to[i].cells.size() != from[i].cells.size())
        return false;
      for (size_t j = 0; j < to[i].cells.size(); ++j) {
        if (to[i].cells[j] == from[i].cells[j]) continue;
        targets.push_back(to[i].cells[j]);
        sources.push_back(from[i].cells[j]);
      }
    }
    if (writer_.Here() + targets.size() > kMostOps) return false;
    for (int64_t& source : sources) {
      if (std::ranges::count(targets, source) > 0)
        source = writer_.Compute({.code = Code::kMove, .a = static_cast<int>(source)});
    }
    for (size_t i = 0; i < targets.size(); ++i) {
      writer_.Add({.code = Code::kMove,
                   .out = static_cast<int>(targets[i]),
                   .a = static_cast<int>(sources[i])});
    }
    return true;
  }

  // Runs the loop on `variables`, which it updates.
  bool Loop(const Op& op, const Values& variables) {
    const int head = writer_.Add({Code::kPoll});
    Values verdict;
    Values next;
    if (!Body(op.attr("cond").As<Graph>(), variables, false, verdict) ||
        verdict[0].cells.size() != 1)
      return false;
    const int exit =
        writer_.Add({.code = Code::kJumpUnless, .a = static_cast<int>(verdict[0].cells[0])});
    if (!Body(op.attr("body").As<Graph>(), variables, true, next) || !Assign(variables, next))
      return false;
    writer_.Add({.code = Code::kJump, .target = head});
    program_.ops[exit].target = writer_.Here();
    return true;
  }

  bool InnerLoop(const Node& node, const Values& inputs, Values& outputs) {
    const Graph& body = node.op.attr("body").As<Graph>();
    for (int i = 0; i < inputs.size(); ++i) {
      // A stack or an array that changes would need its uses counted across the graphs.
      if (inputs[i].variable >= 0 && !IsInvariant(body, i)) return false;
      outputs.push_back(IsInvariant(body, i) ? inputs[i]
                                             : Value{writer_.NewCells(inputs[i].cells.size())});
    }
    return Assign(outputs, inputs) && Loop(node.op, outputs);
  }

  bool Branch(const Graph& graph, const Node& node, const Values& inputs, Values& outputs) {
    for (const int id : node.outputs) {
      if (!IsTiny(graph.spec(id))) return false;
      outputs.push_back({writer_.NewCells(graph.spec(id).shape.size())});
    }
    const Values arguments(inputs.begin() + 1, inputs.end());
    int jump = writer_.Add({.code = Code::kJumpUnless, .a = static_cast<int>(inputs[0].cells[0])});
    for (int side = 0; side < 2; ++side) {
      Values results;
      if (!Body(*SubgraphAt(node.op, side), arguments, false, results) || !Assign(outputs, results))
        return false;
      const int skip = side == 0 ? writer_.Add({Code::kJump}) : 0;
      program_.ops[jump].target = writer_.Here();
      jump = skip;
    }
    return true;
  }

  // With `may_write`, the graph may change a stack or an array that nothing else in it uses.
  bool Body(const Graph& graph, const Values& arguments, bool may_write, Values& results) {
    const std::vector<bool> needed = NeededNodes(graph, {}, graph.results, true);
    const std::vector<int> uses = CountUses(graph);
    Values values(graph.values.size());
    for (int i = 0; i < arguments.size(); ++i) {
      if (arguments[i].variable < 0 && !IsTiny(graph.spec(graph.parameters[i]))) return false;
      values[graph.parameters[i]] = arguments[i];
    }
    for (int n = 0; n < graph.nodes.size(); ++n) {
      const Node& node = graph.nodes[n];
      if (!needed[n] || node.op.Is(OpKind::kParameter)) continue;
      ++program_.num_nodes;
      Values inputs;
      for (const int id : node.inputs) inputs.push_back(values[id]);
      const bool writable = may_write && !inputs.empty() && uses[node.inputs[0]] == 1;
      Values outputs;
      if (!Translate(graph, node, inputs, writable, outputs) || writer_.Here() > kMostOps)
        return false;
      for (int i = 0; i < outputs.size(); ++i) values[node.outputs[i]] = outputs[i];
    }
    for (const int id : graph.results) results.push_back(values[id]);
    return true;
  }

  bool Translate(const Graph& graph, const Node& node, const Values& inputs, bool writable,
                 Values& outputs) {
    const Op& op = node.op;
    if (op.Is(OpKind::kLoop)) return InnerLoop(node, inputs, outputs);
    if (op.Is(OpKind::kBranch))
      return inputs[0].cells.size() == 1 && Branch(graph, node, inputs, outputs);
    return writer_.Write(graph, node, inputs, writable, outputs);
  }

  CellProgram program_;
  Writer writer_;
};

}  // namespace

std::optional<CellProgram> Translate(const Op& loop, Evaluator& evaluator) {
  return Translator(evaluator).Run(loop);
}

}  // namespace ug::scalar
