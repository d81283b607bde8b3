// The target that reads an ONNX file, or the text of one, and then runs, differentiates and saves
// it.

#include <algorithm>

#include "tests/fuzz/targets.h"
#include "tests/harness/loaded_model.h"
#include "tests/support/folder.h"
#include "tests/support/onnx_text.h"
#include "unigrad/unigrad.h"

namespace ug::fuzz {
namespace {

using harness::LoadedModel;

// The one that the text gives, or else ones. NULL if they would be many.
UG_Tensor* FeedFor(const UG_Tensor* spec, harness::Array given, Trial& trial) {
  if (spec == nullptr || UG_DataTypeSize(UG_TensorType(spec)) == 0) return nullptr;
  if (!given.present()) {
    for (int32_t axis = 0; axis < UG_TensorRank(spec); ++axis)
      given.shape.push_back(UG_TensorDim(spec, axis) < 0 ? 2 : UG_TensorDim(spec, axis));
  }
  double count = 1;
  for (const int64_t size : given.shape)
    count *= size < 0 ? 1e4 : static_cast<double>(std::max<int64_t>(size, 1));
  if (count > 1000) return nullptr;
  harness::Array feed = harness::Filled(UG_TensorType(spec), given.shape, 1);
  // Any dtype can hold these.
  for (size_t i = 0; i < std::min(feed.values.size(), given.values.size()); ++i) {
    const bool fits = feed.is_float() || (given.values[i] >= 0 && given.values[i] < 128) ||
                      (feed.dtype == UG_INT64 && std::abs(given.values[i]) < 9e18);
    if (fits) feed.values[i] = given.values[i];
  }
  return harness::NewTensor(trial.ctx(), feed, trial.status());
}

void RunAndDifferentiate(const LoadedModel& model, harness::Arrays given, Trial& trial) {
  LoadedModel::Names inputs, outputs;
  harness::Tensors feeds;
  given.resize(UG_ModelNumInputs(model.get(), 0));
  for (int32_t i = 0; i < given.size(); ++i) {
    inputs.emplace_back(UG_ModelInputName(model.get(), 0, i));
    feeds.push_back(FeedFor(UG_ModelInputSpec(model.get(), 0, i), given[i], trial));
  }
  for (int32_t k = 0; k < UG_ModelNumOutputs(model.get(), 0); ++k)
    outputs.emplace_back(UG_ModelOutputName(model.get(), 0, k));
  const harness::Owned<UG_Function> function = model.Function(inputs, outputs);
  const harness::Owned<UG_Context> tape(UG_NewTape(trial.ctx(), 0, trial.status()));
  for (UG_Tensor* feed : feeds) UG_Watch(tape.get(), feed, trial.status());
  if (!trial.Succeeded()) return;
  harness::Tensors results = harness::Call(tape.get(), function.get(), feeds, trial.status());
  std::erase_if(results, [](const UG_Tensor* y) { return UG_TensorType(y) != UG_FLOAT32; });
  harness::Tensors gradients(feeds.size());
  UG_Gradient(tape.get(), results.data(), nullptr, results.size(), feeds.data(), feeds.size(),
              gradients.data(), trial.status());
  trial.Succeeded();
}

std::string CheckOnnx(const std::string& input) {
  static const test::Folder folder;
  static const std::string data = folder.Write("data", std::string(64, '\x3c'));
  const bool binary = input.starts_with('\x08');
  const test::OnnxText text(binary ? "" : input, /*open_ranks=*/input.size() % 3 == 0);
  Trial trial;
  const LoadedModel model(folder.Write("model.onnx", binary ? input : text.bytes), trial.status());
  if (!trial.Succeeded() || UG_ModelFormat(model.get()) != std::string("ONNX"))
    return trial.complaint();
  RunAndDifferentiate(model, text.feeds, trial);

  // Flushing files is slow, so only some are saved.
  if (input.size() % 8 != 0) return trial.complaint();
  const std::string saved = folder.Path("saved.onnx");
  UG_SaveModel(model.get(), saved.c_str(), trial.status());
  if (!trial.Succeeded()) return trial.complaint();
  const LoadedModel again(saved, trial.status());
  if (UG_GetCode(trial.status()) == UG_DATA_LOSS) trial.Complain(UG_GetMessage(trial.status()));
  trial.Succeeded();
  return trial.complaint();
}

Texts OnnxSeeds() {
  Texts texts = {
      "external w f32[2,2] data 8 16 ; external packed t22[4] data 32 2 ; y = Det w ; output y",
      "input x f32[4] ; input on bool[] 1 ; y,kept = Dropout x,_,on ; z = Bernoulli y ; output z"};
  for (const auto& [name, text] : test::OnnxOpCases()) texts.push_back(text);
  Texts seeds = texts;
  for (size_t i = 0; i < texts.size(); i += 3) seeds.push_back(test::OnnxText(texts[i]).bytes);
  return seeds;
}

}  // namespace

const Target kOnnx{"onnx", CheckOnnx, OnnxSeeds};

}  // namespace ug::fuzz
