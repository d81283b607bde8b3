// Opens and runs the models of tests/support/onnx_text.h.

#ifndef UNIGRAD_TESTS_FORMATS_ONNX_FIXTURE_H_
#define UNIGRAD_TESTS_FORMATS_ONNX_FIXTURE_H_

#include "tests/harness/loaded_model.h"
#include "tests/support/fixture.h"
#include "tests/support/folder.h"
#include "tests/support/onnx_text.h"

namespace ug::test {

using harness::LoadedModel;
using Names = LoadedModel::Names;

class OnnxTest : public ModeTest {
 protected:
  std::string Write(const std::string& text, const std::string& name = "model.onnx") {
    return folder.Write(name, OnnxText(text).bytes);
  }

  LoadedModel Open(const std::string& text) { return {Write(text), status}; }

  Tensors MakeAll(const Arrays& arrays) {
    Tensors tensors;
    for (const Array& array : arrays) tensors.push_back(Make(array));
    return tensors;
  }

  // The first output, for the inputs that the text has.
  UG_Tensor* Evaluate(const std::string& text) {
    const OnnxText model(text);
    return Open(text).Run(ctx, model.inputs, MakeAll(model.feeds), model.outputs)[0];
  }

  const Folder folder;
};

}  // namespace ug::test

#endif  // UNIGRAD_TESTS_FORMATS_ONNX_FIXTURE_H_
