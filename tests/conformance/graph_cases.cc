// GraphDefs with TensorFlow's results and gradients, a folder each.

#include <algorithm>
#include <filesystem>
#include <fstream>

#include "tests/conformance/case.h"
#include "tests/conformance/json.h"
#include "tests/harness/graphs.h"
#include "unigrad/unigrad.h"

namespace ug::conformance {
namespace {

using harness::Owned;
using harness::Tensors;
using Names = std::vector<std::string>;

Names KeysOf(const Json& object) {
  Names keys;
  for (const auto& item : object.items()) keys.push_back(item.key());
  return keys;
}

class GraphCheck {
 public:
  GraphCheck(UG_Context* eager, std::filesystem::path folder)
      : folder_(std::move(folder)),
        case_(Json::parse(std::ifstream(folder_ / "case.json"))),
        scope_(UG_NewScope(eager, status())),
        graph_(UG_ImportGraphFile(PathOf(case_["graph"]).c_str(), status())),
        in_graph_(UG_NewScope(graph_.get(), status())),
        feed_names_(KeysOf(case_["feeds"])) {
    for (const Json& file : case_["feeds"]) feeds_.push_back(Load(file));
  }

  // What is wrong, in the first way of running the graph in which something is.
  std::string Run() {
    const Json& fetches = case_["fetches"];
    Compare("session", RunSession(graph_.get(), feed_names_, feeds_, KeysOf(fetches)), fetches);
    Compare("exported again", RunExported(KeysOf(fetches)), fetches);
    if (case_.contains("gradient")) CheckGradients(case_["gradient"]);
    return fault_;
  }

 private:
  UG_Status* status() const { return status_.get(); }
  std::string PathOf(const Json& file) const { return folder_ / file.get<std::string>(); }
  UG_Tensor* Load(const Json& file) {
    return UG_LoadNpy(scope_.get(), PathOf(file).c_str(), status());
  }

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
    const auto by_tape = [&](UG_Context* ctx, const Tensors& inputs, UG_Status* inner) {
      const Owned<UG_Context> tape(UG_NewTape(ctx, UG_TAPE_ZERO_GRADIENTS, inner));
      Tensors watched;
      for (const std::string& name : sources) {
        watched.push_back(inputs.at(std::ranges::find(feed_names_, name) - feed_names_.begin()));
        UG_Watch(tape.get(), watched.back(), inner);
      }
      const Tensors y = harness::Call(tape.get(), function.get(), inputs, inner);
      Tensors gradients(watched.size());
      UG_Gradient(tape.get(), y.data(), &seed, 1, watched.data(), watched.size(), gradients.data(),
                  inner);
      return gradients;
    };
    if (!function) return Compare("gradient", {}, gradient["wrt"]);
    Compare("eager tape", by_tape(scope_.get(), feeds_, status()), gradient["wrt"]);
    const Owned<UG_Function> traced =
        harness::NewFunction("gradient", sources.size(), by_tape, status());
    Compare("traced tape", harness::Call(scope_.get(), traced.get(), feeds_, status()),
            gradient["wrt"]);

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

  // Keeps the first fault.
  void Compare(const std::string& way, const Tensors& results, const Json& expected_files) {
    const harness::Tolerance tolerance{case_["rtol"], case_["atol"]};
    size_t i = 0;
    for (const auto& item : expected_files.items()) {
      const harness::Array expected = harness::ReadArray(Load(item.value()), status());
      const std::string difference =
          UG_GetCode(status()) != UG_OK
              ? UG_GetMessage(status())
              : Difference(harness::ReadArray(results[i++], status()), expected, tolerance);
      if (fault_.empty() && !difference.empty())
        fault_.append(way).append(", ").append(item.key()).append(": ").append(difference);
    }
  }

  const Owned<UG_Status> status_{UG_NewStatus()};
  const std::filesystem::path folder_;
  const Json case_;
  const Owned<UG_Context> scope_;
  const Owned<UG_Context> graph_;
  const Owned<UG_Context> in_graph_;  // A scope.
  const Names feed_names_;
  Tensors feeds_;
  std::string fault_;
};

}  // namespace

void AddGraphCases(const std::string& folder, std::vector<Case>& cases) {
  std::vector<std::filesystem::path> folders;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(folder)) {
    if (entry.path().filename() != "case.json") continue;
    // Cases for other model formats have such a file too.
    const std::string graph = Json::parse(std::ifstream(entry.path())).value("graph", "");
    if (graph.ends_with(".pb") || graph.ends_with(".pbtxt")) {
      folders.push_back(entry.path().parent_path());
    }
  }
  std::ranges::sort(folders);
  for (const std::filesystem::path& path : folders) {
    cases.push_back({path.filename(), "GraphDef",
                     [path](UG_Context* eager) { return GraphCheck(eager, path).Run(); }});
  }
}

}  // namespace ug::conformance
