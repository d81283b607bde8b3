// SavedModels and ONNX files with the results and gradients of the library that wrote them.

#include <algorithm>

#include "tests/conformance/folder_check.h"
#include "tests/harness/loaded_model.h"
#include "unigrad/unigrad.h"

namespace ug::conformance {
namespace {

using harness::LoadedModel;

class ModelCheck : FolderCheck {
 public:
  ModelCheck(UG_Context* eager, std::filesystem::path folder)
      : FolderCheck(eager, std::move(folder)) {}

  std::string Run() {
    const std::string path = PathOf(case_.contains("model") ? case_["model"] : case_["graph"]);
    const Names tags = case_.value("tags", Names());
    LoadedModel model(path, status(), tags);
    if (case_.contains("checkpoint")) CheckCheckpoint(path, case_["checkpoint"]);
    load_flags_ = UG_LOAD_AS_STORED;
    if (case_.contains("gradient")) CheckGradients(model, case_["gradient"]);
    Json calls = case_.value("calls", Json::array());
    calls.insert(calls.begin(), case_);
    std::string scratch = std::filesystem::temp_directory_path() / "unigrad-XXXXXX";
    if (mkdtemp(scratch.data()) == nullptr) return "there is no temporary folder";
    for (size_t i = 0; i < calls.size(); ++i) {
      // A saved copy goes on from the state that the calls so far have left.
      UG_SaveModel(model.get(), (scratch + "/saved").c_str(), status());
      LoadedModel saved(scratch + "/saved", status(), tags);
      CheckCall(model, calls[i], "call " + std::to_string(i));
      CheckCall(saved, calls[i], "saved before call " + std::to_string(i));
    }
    std::filesystem::remove_all(scratch);
    return fault_;
  }

 private:
  void CheckCall(LoadedModel& model, const Json& call, const std::string& way) {
    model.Choose(call.value("signature", "serving_default"));
    Compare(way,
            model.Run(scope_.get(), KeysOf(call["feeds"]), LoadAll(call["feeds"]),
                      KeysOf(call["fetches"])),
            call["fetches"]);
  }

  void CheckGradients(LoadedModel& model, const Json& gradient) {
    model.Choose(case_.value("signature", "serving_default"));
    Names names = KeysOf(case_["feeds"]);
    Tensors inputs = LoadAll(case_["feeds"]);
    for (const std::string& source : KeysOf(gradient["wrt"])) {
      if (std::ranges::count(names, source) > 0) continue;
      names.push_back(source);
      inputs.push_back(UG_GetModelWeight(scope_.get(), model.get(), source.c_str(), status()));
    }
    CompareTapes(model.Function(names, {gradient["of"]}).get(), names, inputs, gradient);
  }

  void CheckCheckpoint(const std::string& path, const Json& files) {
    const Owned<UG_TensorFile> checkpoint(UG_OpenTensorFile(path.c_str(), status()));
    Tensors tensors;
    for (const std::string& key : KeysOf(files))
      tensors.push_back(UG_LoadTensor(scope_.get(), checkpoint.get(), key.c_str(), status()));
    Compare("checkpoint", tensors, files);
  }
};

}  // namespace

void AddModelCases(const std::string& folder, std::vector<Case>& cases) {
  for (const std::filesystem::path& path : FindCaseFolders(folder, /*graphdefs=*/false)) {
    cases.push_back({path.filename(), "Model",
                     [path](UG_Context* eager) { return ModelCheck(eager, path).Run(); }});
  }
}

}  // namespace ug::conformance
