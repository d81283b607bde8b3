// GraphDefs with TensorFlow's results and gradients, a folder each.

#include "tests/conformance/folder_check.h"
#include "tests/harness/graphs.h"
#include "unigrad/unigrad.h"

namespace ug::conformance {
namespace {

class GraphCheck : FolderCheck {
 public:
  GraphCheck(UG_Context* eager, std::filesystem::path folder)
      : FolderCheck(eager, std::move(folder)),
        graph_(UG_ImportGraphFile(PathOf(case_["graph"]).c_str(), status())),
        in_graph_(UG_NewScope(graph_.get(), status())),
        feed_names_(KeysOf(case_["feeds"])),
        feeds_(LoadAll(case_["feeds"])) {}

  // What is wrong, in the first way of running the graph in which something is.
  std::string Run() {
    const Json& fetches = case_["fetches"];
    Compare("session", RunSession(graph_.get(), feed_names_, feeds_, KeysOf(fetches)), fetches);
    Compare("exported again", RunExported(KeysOf(fetches)), fetches);
    if (case_.contains("gradient")) CheckGradients(case_["gradient"]);
    return fault_;
  }

 private:
  Tensors Find(const Names& names) {
    Tensors tensors;
    for (const std::string& name : names)
      tensors.push_back(UG_FindTensor(in_graph_.get(), name.c_str(), status()));
    return tensors;
  }

  Owned<UG_Function> Extract(const Tensors& feeds, const Tensors& fetches) {
    return Owned<UG_Function>(UG_ExtractFunction(graph_.get(), feeds.data(), feeds.size(),
                                                 fetches.data(), fetches.size(), status()));
  }

  Tensors RunSession(UG_Context* graph, const Names& feed_names, const Tensors& feeds,
                     const Names& fetch_names) {
    return harness::RunGraph(scope_.get(), graph, feed_names, feeds, fetch_names, status());
  }

  Tensors RunExported(const Names& fetch_names) {
    const Owned<UG_Function> function = Extract(Find(feed_names_), Find(fetch_names));
    // Through a model, the inputs lose their names.
    const auto call = [&](UG_Context* ctx, const Tensors& inputs, UG_Status* inner) {
      return harness::Call(ctx, function.get(), inputs, inner);
    };
    const Owned<UG_Function> model =
        harness::NewFunction("model", fetch_names.size(), call, status());
    const std::string bytes = harness::Contents(
        UG_ExportFunction(model.get(), feeds_.data(), feeds_.size(), 0, nullptr, status()));
    return harness::RunExport(scope_.get(), bytes, feeds_, std::vector(fetch_names.size(), true),
                              status());
  }

  void CheckGradients(const Json& gradient) {
    const Names sources = KeysOf(gradient["wrt"]);
    const Tensors target = Find({gradient["of"]});
    UG_Tensor* const seed = Load(gradient["seed"]);
    const Owned<UG_Function> function = Extract(Find(feed_names_), target);
    CompareTapes(function.get(), feed_names_, feeds_, gradient);
    if (!function) return;

    const Tensors xs = Find(sources);
    Tensors gradients(xs.size());
    UG_AddGradients(in_graph_.get(), target.data(), &seed, 1, xs.data(), xs.size(),
                    gradients.data(), status());
    for (size_t i = 0; i < xs.size(); ++i) {
      if (gradients[i] == nullptr) gradients[i] = UG_ZerosLike(in_graph_.get(), xs[i], status());
    }
    const Owned<UG_Function> symbolic = Extract(Find(feed_names_), gradients);
    Compare("symbolic gradient", harness::Call(scope_.get(), symbolic.get(), feeds_, status()),
            gradient["wrt"]);
  }

  const Owned<UG_Context> graph_;
  const Owned<UG_Context> in_graph_;  // A scope.
  const Names feed_names_;
  const Tensors feeds_;
};

}  // namespace

void AddGraphCases(const std::string& folder, std::vector<Case>& cases) {
  for (const std::filesystem::path& path : FindCaseFolders(folder, /*graphdefs=*/true)) {
    cases.push_back({path.filename(), "GraphDef",
                     [path](UG_Context* eager) { return GraphCheck(eager, path).Run(); }});
  }
}

}  // namespace ug::conformance
