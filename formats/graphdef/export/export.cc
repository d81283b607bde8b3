#include "formats/graphdef/export/export.h"

#include <algorithm>
#include <map>
#include <set>

#include "absl/strings/ascii.h"
#include "absl/strings/str_join.h"
#include "core/graph/replay.h"
#include "core/graph/trace.h"
#include "core/graph/unsupported.h"
#include "core/tensor/hash_map.h"
#include "formats/graphdef/export/node_writer.h"
#include "formats/graphdef/export/stock_ops.h"
#include "formats/graphdef/format/codec.h"
#include "formats/import/naming.h"

namespace ug::graphdef {
namespace {

// That of TensorFlow 2.19, whose ops we write.
constexpr int kProducer = 2129;

// A graph being rewritten to stock ops.
class Copy {
 public:
  Copy(const Graph& graph, Evaluator& evaluator, Losses& losses)
      : graph_(graph),
        builder_(New<GraphBuilder>(graph.name, evaluator)),
        stock_(WithStockOps(*builder_, losses)),
        values_(graph.values.size()) {}

  // Makes a constant of the parameter `id`, which is bound to `capture`.
  Status Bind(int id, const Tensor& capture) {
    UG_ASSIGN_OR_RETURN(captured_[id], capture.OnHost());
    return captured_[id]->value() != nullptr ? OkStatus() : EscapedTensor(graph_.name, capture);
  }

  // The graph as a function, with inputs and outputs whose names no other node may take.
  StatusOr<Ref<const Graph>> OfFunction(absl::Span<const TensorSpec> signature, Level level) {
    for (int i = 0; i < graph_.results.size(); ++i) reserved_.insert(Message("output_", i));
    for (int i = 0; i < signature.size(); ++i) {
      std::string name(graph_.producer(graph_.parameters[i]).op.name());
      if (level == Level::kFunction || importer::IsUnnamed(name) || reserved_.contains(name)) {
        name = Message("input_", i);
      }
      if (!reserved_.insert(name).second)
        return InvalidArgument("two inputs are named '", name, "'");
      values_[graph_.parameters[i]] = builder_->AddParameter(signature[i], name);
    }
    UG_RETURN_IF_ERROR(CopyNodes(NeededNodes(graph_, {}, graph_.results, true)));
    Outputs outputs;
    for (int i = 0; i < graph_.results.size(); ++i) {
      if (graph_.results[i] == kNoValue) continue;
      Op identity(Def<"Identity">());
      identity.set_name(Message("output_", i));
      Outputs output;
      UG_RETURN_IF_ERROR(builder_->Execute(identity, {values_[graph_.results[i]].get()}, output));
      outputs.push_back(output[0]);
    }
    return Finish(Borrow(outputs));
  }

  StatusOr<Ref<const Graph>> OfAllNodes() {
    UG_RETURN_IF_ERROR(CopyNodes(std::vector<bool>(graph_.nodes.size(), true)));
    return Finish({});
  }

 private:
  Status CopyNodes(const std::vector<bool>& needed) {
    UG_RETURN_IF_ERROR(RefuseUnsupported(FindUnsupported(graph_, needed)));
    for (int n = 0; n < graph_.nodes.size(); ++n) {
      const Node& node = graph_.nodes[n];
      if (!needed[n] || (node.op.Is(OpKind::kParameter) && values_[node.outputs[0]])) continue;
      const size_t first = builder_->graph().nodes.size();
      Outputs outputs;
      UG_RETURN_IF_ERROR(CopyNode(node, outputs));
      const std::string name(node.op.name());
      if (!name.empty() && !name.ends_with('/')) {
        UG_RETURN_IF_ERROR(importer::NameOutputs(
            *builder_, first, reserved_.contains(name) ? name + "/" : name, outputs));
      }
      for (int i = 0; i < node.outputs.size(); ++i) values_[node.outputs[i]] = outputs[i];
    }
    return OkStatus();
  }

  Status CopyNode(const Node& node, Outputs& outputs) {
    if (!node.op.Is(OpKind::kParameter)) {
      TensorPointers inputs;
      for (const int id : node.inputs) inputs.push_back(values_[id].get());
      return stock_->Execute(node.op, inputs, outputs);
    }
    const Tensor& stand_in = *graph_.values[node.outputs[0]];
    const auto bound = captured_.find(node.outputs[0]);
    if (const Tensor* captured = (bound != captured_.end() ? *bound->second : stand_in).value()) {
      return stock_->Execute(Op(Def<"Const">(), {{"value", Tensor::AsLiteral(*captured)}}), {},
                             outputs);
    }
    outputs.push_back(builder_->AddParameter(stand_in.spec()));
    return OkStatus();
  }

  StatusOr<Ref<const Graph>> Finish(Inputs results) {
    builder_->NameNodes();
    UG_ASSIGN_OR_RETURN(Closure closure, builder_->Finish(results));
    return std::move(closure.graph);
  }

  const Graph& graph_;
  const Ref<GraphBuilder> builder_;
  const Ref<Context> stock_;
  std::vector<TensorRef> values_;
  std::map<int, TensorRef> captured_;
  std::set<std::string> reserved_;
};

class Exporter {
 public:
  explicit Exporter(Evaluator& evaluator) : evaluator_(evaluator) {}

  Copy CopyOf(const Graph& graph) { return {graph, evaluator_, losses_}; }

  StatusOr<Exported> Write(const StatusOr<Ref<const Graph>>& stock) && {
    UG_RETURN_IF_ERROR(stock.status());
    UG_ASSIGN_OR_RETURN(exported_.graph.nodes, Nodes(**stock, Level::kTop));
    if (!losses_.custom_ops.empty()) {
      return absl::UnimplementedError(
          Message("TensorFlow lacks these custom ops: ", absl::StrJoin(losses_.custom_ops, ", ")));
    }
    for (const std::string& name : losses_.custom_gradients) {
      exported_.notes.push_back(
          Message("The custom gradient '", name,
                  "' is not exported, so a gradient through its function is an error."));
    }
    exported_.graph.producer = kProducer;
    return std::move(exported_);
  }

 private:
  StatusOr<std::vector<NodeDef>> Nodes(const Graph& stock, Level level) {
    return WriteNodes(stock, level, [this](const Graph& inner) { return AddToLibrary(inner); });
  }

  StatusOr<std::string> AddToLibrary(const Graph& graph) {
    if (const auto found = names_.find(&graph); found != names_.end()) return found->second;
    UG_ASSIGN_OR_RETURN(const Ref<const Graph> stock,
                        CopyOf(graph).OfFunction(ParameterSpecs(graph), Level::kFunction));
    FunctionDef function{.stateful = stock->stateful};
    UG_ASSIGN_OR_RETURN(function.nodes, Nodes(*stock, Level::kFunction));
    for (const int id : stock->parameters) {
      function.parameters.push_back(
          {Reference(*stock, id, Level::kFunction), stock->spec(id).dtype});
    }
    for (const int id : stock->results) {
      function.results.push_back({Message("result_", function.results.size()),
                                  stock->spec(id).dtype, Reference(*stock, id, Level::kFunction)});
    }
    // Named by content, so that several exports can be loaded into one graph of TensorFlow's.
    UG_ASSIGN_OR_RETURN(const std::string content,
                        Encode({.functions = {function}}, Encoding::kBinary));
    std::string name =
        Message("unigrad_", graph.name, "_", absl::StrCat(absl::Hex(HashName(content))));
    std::ranges::replace_if(
        name, [](char c) { return !absl::ascii_isalnum(c); }, '_');
    function.name = name;
    std::vector<FunctionDef>& library = exported_.graph.functions;
    if (std::ranges::count(library, name, &FunctionDef::name) == 0)
      library.push_back(std::move(function));
    kept_.emplace_back(&graph);
    return names_[&graph] = name;
  }

  Evaluator& evaluator_;
  Losses losses_;
  Exported exported_;
  HashMap<const Graph*, std::string> names_;
  std::vector<Ref<const Graph>> kept_;  // So that no address among the keys is reused.
};

}  // namespace

StatusOr<Exported> ExportFunction(const Closure& closure, absl::Span<const TensorSpec> signature,
                                  Evaluator& evaluator) {
  Exporter exporter(evaluator);
  Copy copy = exporter.CopyOf(*closure.graph);
  for (size_t i = 0; i < closure.captures.size(); ++i) {
    UG_RETURN_IF_ERROR(
        copy.Bind(closure.graph->parameters[signature.size() + i], *closure.captures[i]));
  }
  const auto stock = copy.OfFunction(signature, Level::kTop);
  return std::move(exporter).Write(stock);
}

StatusOr<Exported> ExportGraph(GraphBuilder& builder) {
  Exporter exporter(builder.evaluator());
  Copy copy = exporter.CopyOf(builder.graph());
  for (const TensorRef& capture : builder.captures()) {
    UG_ASSIGN_OR_RETURN(const int id, builder.Resolve(*capture, builder.graph().name));
    UG_RETURN_IF_ERROR(copy.Bind(id, *capture));
  }
  const auto stock = copy.OfAllNodes();
  return std::move(exporter).Write(stock);
}

}  // namespace ug::graphdef
