#include "backends/pjrt/staging.h"

#include <algorithm>

#include "backends/stablehlo/module.h"
#include "core/context/registry.h"
#include "core/function/call.h"
#include "core/graph/replay.h"

namespace ug::pjrt {
namespace {

// The host has the even turns, and the device the odd ones.
constexpr int kNoTurn = -1;

class Stager {
 public:
  Stager(const Graph& graph, Evaluator& evaluator, std::vector<std::string>& reasons)
      : graph_(graph),
        evaluator_(evaluator),
        reasons_(reasons),
        staged_(graph.WithoutNodes()),
        turn_of_(graph.values.size(), kNoTurn),
        leaves_(graph.values.size()),
        defined_(graph.values.size()) {}

  // The lists that a loop on the host carries stay there, since they grow from trip to trip.
  StatusOr<GraphRef> Run(bool outermost) && {
    Schedule(hlo::FindObstacles(graph_, /*takes_lists=*/outermost));
    for (const int id : graph_.parameters) Append(graph_.producer(id));
    for (size_t turn = 0; turn < turns_.size(); ++turn) {
      const bool split = !outermost || !reasons_.empty();
      if (turn % 2 == 1 && !(split && OnlyCounts(turns_[turn]))) {
        UG_RETURN_IF_ERROR(AppendPart(turns_[turn]));
        continue;
      }
      for (const Node* node : turns_[turn]) UG_RETURN_IF_ERROR(AppendForHost(*node));
    }
    for (const int id : graph_.results) DefineIfKnown(id);
    return GraphRef(staged_);
  }

 private:
  // Each node takes the first turn that it can, and stateful ones keep their order. A user's effect
  // also waits for whatever may fail before it.
  void Schedule(const std::vector<Status>& obstacles) {
    const std::vector<bool> needed = NeededNodes(graph_, {}, graph_.results, true);
    int stateful_turn = 0, fallible_turn = 0;
    for (size_t n = 0; n < graph_.nodes.size(); ++n) {
      const Node& node = graph_.nodes[n];
      if (!needed[n] || hlo::IsGiven(graph_, node)) continue;
      const bool stateful = IsStateful(node.op);
      int turn = stateful ? stateful_turn : 0;
      if (stateful && node.op.CallsOut()) turn = std::max(turn, fallible_turn);
      for (const int id : node.inputs) turn = std::max(turn, turn_of_[id]);
      if ((turn % 2 == 1) != obstacles[n].ok()) ++turn;
      if (!obstacles[n].ok()) reasons_.emplace_back(obstacles[n].message());
      if (stateful) stateful_turn = turn;
      if (!CannotFail(graph_, node)) fallible_turn = std::max(fallible_turn, turn);
      for (const int id : node.inputs) leaves_[id] = leaves_[id] || turn_of_[id] != turn;
      for (const int id : node.outputs) turn_of_[id] = turn;
      if (turns_.size() <= turn) turns_.resize(turn + 1);
      turns_[turn].push_back(&node);
    }
    for (const int id : graph_.results) {
      if (id != kNoValue) leaves_[id] = true;
    }
  }

  bool OnlyCounts(const std::vector<const Node*>& nodes) const {
    const auto slight = [&](int id) {
      const TensorSpec& spec = graph_.spec(id);
      return spec.dtype == DType::kVariant ||
             (!IsInexact(spec.dtype) && spec.shape.size() <= kMaxRank);
    };
    return std::ranges::all_of(nodes, [&](const Node* node) {
      return !IsControlFlow(node->op) && std::ranges::all_of(node->inputs, slight) &&
             std::ranges::all_of(node->outputs, slight);
    });
  }

  void Append(Node node) {
    for (const int id : node.outputs) {
      staged_->producers[id] = static_cast<int>(staged_->nodes.size());
      defined_[id] = true;
    }
    staged_->nodes.push_back(std::move(node));
  }

  void DefineIfKnown(int id) {
    if (id == kNoValue || defined_[id]) return;
    Append({Op(Def<"Const">(), {{"value", Tensor::AsLiteral(*graph_.values[id]->value())}}),
            {},
            {id}});
  }

  Status AppendForHost(Node node) {
    for (const int id : node.inputs) DefineIfKnown(id);
    std::vector<std::string> inner;  // The node's own reason is the first of these.
    const auto stage = [&](const Graph& body) {
      return Stager(body, evaluator_, inner).Run(false);
    };
    if (IsControlFlow(node.op)) {
      UG_ASSIGN_OR_RETURN(node.op, MapSubgraphs(node.op, stage));
    }
    Append(std::move(node));
    return OkStatus();
  }

  Status AppendPart(const std::vector<const Node*>& nodes) {
    if (nodes.empty()) return OkStatus();
    ValueIds inputs, outputs;
    const auto trace = [&](Context& context, Inputs /*none*/, Outputs& results) -> Status {
      HashMap<int, TensorRef> values;
      for (const Node* node : nodes) {
        TensorPointers operands;
        for (const int id : node->inputs) {
          if (!values.contains(id)) {
            const Tensor* known = graph_.values[id]->value();
            if (known == nullptr) inputs.push_back(id);
            values[id] = known != nullptr
                             ? Tensor::AsLiteral(*known)
                             : static_cast<GraphBuilder&>(context).AddParameter(graph_.spec(id));
          }
          operands.push_back(values[id].get());
        }
        Outputs made;
        UG_RETURN_IF_ERROR(context.Execute(node->op, operands, made));
        for (size_t i = 0; i < made.size(); ++i) {
          const int id = node->outputs[i];
          values[id] = made[i];
          if (!leaves_[id]) continue;
          outputs.push_back(id);
          results.push_back(made[i]);
        }
      }
      return OkStatus();
    };
    UG_ASSIGN_OR_RETURN(const Closure part, TraceBody(evaluator_, graph_.name, {}, trace));
    Append({CallOf(part.graph), std::move(inputs), std::move(outputs)});
    return OkStatus();
  }

  const Graph& graph_;
  Evaluator& evaluator_;
  std::vector<std::string>& reasons_;
  const Ref<Graph> staged_;

  std::vector<std::vector<const Node*>> turns_;
  // For each value.
  std::vector<int> turn_of_;
  std::vector<bool> leaves_;  // Whether it is read after its turn.
  std::vector<bool> defined_;
};

}  // namespace

StatusOr<Staged> Stage(const Graph& graph, Evaluator& evaluator) {
  Staged staged;
  UG_ASSIGN_OR_RETURN(staged.graph, Stager(graph, evaluator, staged.reasons).Run(true));
  return staged;
}

}  // namespace ug::pjrt
