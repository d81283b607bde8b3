#include "tests/conformance/folder_check.h"

#include <algorithm>
#include <fstream>

#include "unigrad/unigrad.h"

namespace ug::conformance {

Names KeysOf(const Json& object) {
  Names keys;
  for (const auto& item : object.items()) keys.push_back(item.key());
  return keys;
}

std::vector<std::filesystem::path> FindCaseFolders(const std::string& folder, bool graphdefs) {
  std::vector<std::filesystem::path> folders;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(folder)) {
    if (entry.path().filename() != "case.json") continue;
    const std::string graph = Json::parse(std::ifstream(entry.path())).value("graph", "");
    if ((graph.ends_with(".pb") || graph.ends_with(".pbtxt")) == graphdefs)
      folders.push_back(entry.path().parent_path());
  }
  std::ranges::sort(folders);
  return folders;
}

FolderCheck::FolderCheck(UG_Context* eager, std::filesystem::path folder)
    : status_(UG_NewStatus()),
      folder_(std::move(folder)),
      case_(Json::parse(std::ifstream(folder_ / "case.json"))),
      scope_(UG_NewScope(eager, status())) {}

UG_Tensor* FolderCheck::Load(const Json& file) {
  return UG_LoadNpyWithFlags(scope_.get(), PathOf(file).c_str(), load_flags_, status());
}

Tensors FolderCheck::LoadAll(const Json& files) {
  Tensors tensors;
  for (const Json& file : files) tensors.push_back(Load(file));
  return tensors;
}

void FolderCheck::Compare(const std::string& way, const Tensors& results,
                          const Json& expected_files) {
  const harness::Tolerance tolerance{case_["rtol"], case_["atol"]};
  size_t i = 0;
  for (const auto& item : expected_files.items()) {
    const harness::Array expected = harness::ReadArray(Load(item.value()), status());
    std::string difference = UG_GetMessage(status());
    if (UG_GetCode(status()) == UG_OK) {
      harness::Array result = harness::ReadArray(results[i++], status());
      // A .npy file cannot hold bfloat16, so a case has any 16-bit float as float32.
      const bool narrow = result.dtype == UG_BFLOAT16 || result.dtype == UG_FLOAT16;
      if (narrow && expected.dtype == UG_FLOAT32) result.dtype = UG_FLOAT32;
      difference = Difference(result, expected, tolerance);
    }
    if (fault_.empty() && !difference.empty())
      fault_.append(way).append(", ").append(item.key()).append(": ").append(difference);
  }
}

void FolderCheck::CompareTapes(UG_Function* function, const Names& input_names,
                               const Tensors& inputs, const Json& gradient) {
  if (function == nullptr) return Compare("gradient", {}, gradient["wrt"]);
  const Names sources = KeysOf(gradient["wrt"]);
  UG_Tensor* const seed = Load(gradient["seed"]);
  const auto by_tape = [&](UG_Context* ctx, const Tensors& arguments, UG_Status* inner) {
    const Owned<UG_Context> tape(UG_NewTape(ctx, UG_TAPE_ZERO_GRADIENTS, inner));
    Tensors watched;
    for (const std::string& name : sources) {
      watched.push_back(arguments.at(std::ranges::find(input_names, name) - input_names.begin()));
      UG_Watch(tape.get(), watched.back(), inner);
    }
    const Tensors y = harness::Call(tape.get(), function, arguments, inner);
    Tensors gradients(watched.size());
    UG_Gradient(tape.get(), y.data(), &seed, 1, watched.data(), watched.size(), gradients.data(),
                inner);
    return gradients;
  };
  Compare("eager tape", by_tape(scope_.get(), inputs, status()), gradient["wrt"]);
  const Owned<UG_Function> traced =
      harness::NewFunction("gradient", sources.size(), by_tape, status());
  Compare("traced tape", harness::Call(scope_.get(), traced.get(), inputs, status()),
          gradient["wrt"]);
}

}  // namespace ug::conformance
