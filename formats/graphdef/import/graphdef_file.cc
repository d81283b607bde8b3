#include "formats/graphdef/import/graphdef_file.h"

#include <algorithm>
#include <set>

#include "formats/graphdef/format/codec.h"
#include "formats/graphdef/import/import.h"
#include "formats/import/weights.h"
#include "formats/io/atomic_write.h"

namespace ug::graphdef {
namespace {

importer::Signature SignatureOf(const Graph& graph) {
  const std::vector<int> uses = CountUses(graph);
  importer::Signature signature{importer::kDefaultSignature};
  for (const Node& node : graph.nodes) {
    const bool is_input = node.op.Is(OpKind::kParameter);
    const bool is_read = std::ranges::any_of(node.outputs, [&](int id) { return uses[id] > 0; });
    if (!is_input && (is_read || node.op.Is(OpKind::kConstant))) continue;
    for (const int id : node.outputs) {
      const std::string tensor = ValueName(graph, id);
      (is_input ? signature.inputs : signature.outputs)
          .push_back({node.outputs.size() > 1 ? tensor : std::string(node.op.name()), tensor,
                      graph.spec(id)});
    }
  }
  return signature;
}

class GraphDefFile final : public importer::ModelFile {
 public:
  GraphDefFile(std::string name, std::string bytes, GraphDef graph)
      : name_(std::move(name)), bytes_(std::move(bytes)), graph_(std::move(graph)) {}

  Status Describe(Evaluator& evaluator) {
    UG_ASSIGN_OR_RETURN(const Ref<GraphBuilder> builder,
                        graphdef::Import(graph_, name_, evaluator));
    signatures = {SignatureOf(builder->graph())};
    std::set<std::string_view> trainable;
    for (const Node* node : importer::FindWeights(builder->graph()))
      trainable.insert(node->op.name());
    for (int n = 0; n < graph_.nodes.size(); ++n) {
      const NodeDef& node = graph_.nodes[n];
      const AttrValue* value = node.Find("value", AttrValue::Kind::kTensor);
      // A constant inside a loop or branch of TensorFlow 1 has no name in the graph.
      if (node.op != "Const" || value == nullptr || !value->tensor || value->tensor->rank() == 0 ||
          !builder->HasNode(node.name)) {
        continue;
      }
      weights.push_back({node.name, value->tensor, trainable.contains(node.name)});
      positions_.push_back(n);
    }
    return OkStatus();
  }

  const char* format() const override { return "GraphDef"; }

  StatusOr<importer::ModelGraph> Import(const importer::Wanted& /*wanted*/, Inputs values,
                                        Evaluator& evaluator) const override {
    GraphDef graph = graph_;
    for (int w = 0; w < values.size(); ++w) {
      std::vector<Attribute>& attrs = graph.nodes[positions_[w]].attrs;
      std::ranges::find(attrs, "value", &Attribute::first)->second.tensor = TensorRef(values[w]);
    }
    UG_ASSIGN_OR_RETURN(Ref<GraphBuilder> builder, graphdef::Import(graph, name_, evaluator));
    return importer::ModelGraph{std::move(builder)};
  }

  Status Save(const std::string& path, Inputs values) const override {
    std::map<int, const Tensor*> changed;
    for (int w = 0; w < values.size(); ++w) {
      if (values[w] != weights[w].stored.get()) changed[positions_[w]] = values[w];
    }
    UG_ASSIGN_OR_RETURN(const std::string bytes, ReplaceConstants(bytes_, changed));
    return files::WriteAtomically(path, {bytes});
  }

 private:
  const std::string name_;
  const std::string bytes_;
  const GraphDef graph_;
  std::vector<int> positions_;  // Of each weight among the nodes.
};

}  // namespace

StatusOr<std::unique_ptr<importer::ModelFile>> ReadModel(const std::string& path, std::string bytes,
                                                         Evaluator& evaluator) {
  UG_ASSIGN_OR_RETURN(GraphDef graph, Decode(bytes));
  auto file = std::make_unique<GraphDefFile>(path.substr(path.rfind('/') + 1), std::move(bytes),
                                             std::move(graph));
  UG_RETURN_IF_ERROR(file->Describe(evaluator));
  return file;
}

}  // namespace ug::graphdef
