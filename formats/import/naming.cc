#include "formats/import/naming.h"

#include "core/context/registry.h"

namespace ug::importer {

Status NameOutputs(GraphBuilder& builder, size_t first, const std::string& name, Outputs& outputs) {
  Graph& graph = builder.graph();
  const bool at_last_node =
      graph.nodes.size() > first && graph.Tensors(graph.nodes.back().outputs) == Borrow(outputs);
  if (!at_last_node && !outputs.empty()) {
    const Outputs values = std::exchange(outputs, {});
    const Op identity(values.size() == 1 ? Def<"Identity">() : Def<"IdentityN">());
    UG_RETURN_IF_ERROR(builder.Execute(identity, Borrow(values), outputs));
  }
  for (size_t n = first; n < graph.nodes.size(); ++n) {
    const bool last = n + 1 == graph.nodes.size() && !outputs.empty();
    graph.nodes[n].op.set_name(last ? name : name + "/");
  }
  return OkStatus();
}

bool IsUnnamed(std::string_view name) {
  const std::string_view stem = name.substr(0, name.find_last_not_of("_0123456789") + 1);
  return stem.empty() || stem == "Placeholder" || stem.ends_with("/Placeholder");
}

}  // namespace ug::importer
