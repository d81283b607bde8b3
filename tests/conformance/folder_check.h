// What the cases share that are a folder with a model, .npy files and a case.json.

#ifndef UNIGRAD_TESTS_CONFORMANCE_FOLDER_CHECK_H_
#define UNIGRAD_TESTS_CONFORMANCE_FOLDER_CHECK_H_

#include <filesystem>

#include "tests/conformance/case.h"
#include "tests/conformance/json.h"

namespace ug::conformance {

using harness::Owned;
using harness::Tensors;
using Names = std::vector<std::string>;

Names KeysOf(const Json& object);

// Those under `folder` whose model is a GraphDef, or else all the others, in order.
std::vector<std::filesystem::path> FindCaseFolders(const std::string& folder, bool graphdefs);

class FolderCheck {
 protected:
  FolderCheck(UG_Context* eager, std::filesystem::path folder);

  UG_Status* status() const { return status_.get(); }
  std::string PathOf(const Json& file) const { return folder_ / file.get<std::string>(); }
  UG_Tensor* Load(const Json& file);
  Tensors LoadAll(const Json& files);

  // Keeps the first fault.
  void Compare(const std::string& way, const Tensors& results, const Json& expected_files);
  // The gradient of a function of one output, by a tape around an eager call and in a trace.
  void CompareTapes(UG_Function* function, const Names& input_names, const Tensors& inputs,
                    const Json& gradient);

  const Owned<UG_Status> status_;
  const std::filesystem::path folder_;
  const Json case_;
  const Owned<UG_Context> scope_;
  uint32_t load_flags_ = 0;
  std::string fault_;
};

}  // namespace ug::conformance

#endif  // UNIGRAD_TESTS_CONFORMANCE_FOLDER_CHECK_H_
