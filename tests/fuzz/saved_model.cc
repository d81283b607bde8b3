// The targets that read a SavedModel's graphs, and a checkpoint's index, beside files that are
// whole.

#include <filesystem>

#include "tests/fuzz/targets.h"
#include "tests/harness/loaded_model.h"
#include "tests/support/checkpoint_index.h"
#include "tests/support/folder.h"
#include "unigrad/unigrad.h"

namespace ug::fuzz {
namespace {

constexpr const char* kModels[] = {"saved_model_1", "saved_model_2"};

// Writes a file into a copy of one of the fixtures, and returns that folder.
std::string CopyWith(const std::string& model, const std::string& file, const std::string& bytes) {
  static const test::Folder folder;
  const std::string copy = model + std::filesystem::path(file).extension().string();
  if (!std::filesystem::exists(folder.Path(copy))) {
    std::filesystem::copy(test::FixturePath(model), folder.Path(copy),
                          std::filesystem::copy_options::recursive);
  }
  folder.Write(copy + "/" + file, bytes);
  return folder.Path(copy);
}

void RunSignature(harness::LoadedModel& model, int32_t signature, Trial& trial) {
  harness::LoadedModel::Names feed_names, fetch_names;
  harness::Tensors feeds;
  for (int32_t i = 0; i < UG_ModelNumInputs(model.get(), signature); ++i) {
    const UG_Tensor* spec = UG_ModelInputSpec(model.get(), signature, i);
    if (spec == nullptr || UG_TensorSize(spec) > 1000) return;
    harness::Sizes sizes;
    for (int32_t axis = 0; axis < UG_TensorRank(spec); ++axis) {
      const int64_t size = UG_TensorDim(spec, axis);
      sizes.push_back(size < 0 || size > 4 || axis > 3 ? 1 : size);
    }
    feed_names.emplace_back(UG_ModelInputName(model.get(), signature, i));
    feeds.push_back(harness::NewTensor(trial.ctx(), harness::Filled(UG_TensorType(spec), sizes, 3),
                                       trial.status()));
  }
  for (int32_t i = 0; i < UG_ModelNumOutputs(model.get(), signature); ++i)
    fetch_names.emplace_back(UG_ModelOutputName(model.get(), signature, i));
  model.Choose(UG_ModelSignatureName(model.get(), signature))
      .Run(trial.ctx(), feed_names, feeds, fetch_names);
}

std::string CheckSavedModel(const std::string& input) {
  Trial trial;
  const bool functions = input.find("PartitionedCall") != std::string::npos;
  harness::LoadedModel model(CopyWith(kModels[functions ? 1 : 0], "saved_model.pb", input),
                             trial.status());
  if (!trial.Succeeded()) return trial.complaint();
  for (int32_t signature = 0; signature < UG_ModelNumSignatures(model.get()); ++signature) {
    RunSignature(model, signature, trial);
    trial.Succeeded();
  }
  return trial.complaint();
}

// Text, which mutates more readily: an init op fills `state` by `fill`, and the signature runs
// `use`.
std::string TextModel(const std::string& state, const std::string& fill, const std::string& use) {
  return R"(meta_graphs { graph_def {
  node { name: "x" op: "Placeholder" attr { key: "dtype" value { type: DT_INT64 } } }
  node { name: "c" op: "Const" attr { key: "value" value { tensor {
    dtype: DT_INT64 tensor_shape { dim { size: 4 } } int64_val: [3, 0, 1, 2] } } } }
  node { name: "s" op: )" +
         state + R"( attr { key: "dtype" value { type: DT_INT64 } }
    attr { key: "key_dtype" value { type: DT_INT64 } }
    attr { key: "value_dtype" value { type: DT_INT64 } } }
  node { name: "init" op: )" +
         fill + R"( }
  node { name: "use" op: )" +
         use + R"( }
  node { name: "y" op: "Identity" input: ["x", "^use"] } }
  collection_def { key: "legacy_init_op" value { node_list { value: "init" } } }
  signature_def { key: "serving_default" value {
    inputs { key: "x" value { name: "x:0" dtype: DT_INT64 tensor_shape {} } }
    outputs { key: "y" value { name: "y:0" dtype: DT_INT64 } }
    outputs { key: "op" value { name: "use" } } } } })";
}

Texts SavedModelSeeds() {
  const auto node = [](const std::string& op, const char* inputs) {
    return '"' + op + R"(" input: ["s")" + inputs + "]";
  };
  const char *constant = R"(, "c")", *rows = R"(, "c", "x")";
  Texts seeds = {TextModel(R"("HashTableV2")", node("InitializeTableV2", R"(, "c", "c")"),
                           node("LookupTableFindV2", rows))};
  for (const std::string& use :
       {node("AssignAdd", constant), node("ScatterAdd", rows), node("ScatterMax", rows),
        node("IsVariableInitialized", ""), node("CountUpTo", "")}) {
    seeds.push_back(TextModel(R"("VariableV2")", node("Assign", constant), use));
  }
  for (const std::string& use :
       {node("AssignSubVariableOp", constant), node("ResourceScatterUpdate", rows),
        node("ResourceGather", constant), node("VariableShape", "")}) {
    seeds.push_back(TextModel(R"("VarHandleOp")", node("AssignVariableOp", constant), use));
  }
  for (const std::string model : kModels)
    seeds.push_back(TestFile("fixtures/" + model + "/saved_model.pb"));
  return seeds;
}

// The input is an index, or the block of entries in one, since few mutations keep a checksum.
std::string CheckCheckpoint(const std::string& input) {
  Trial trial;
  const bool objects = input.find("ATTRIBUTES") != std::string::npos;
  for (const std::string& index : {input, test::IndexOfBlock(input + (input.empty() ? "." : ""))}) {
    const std::string folder =
        CopyWith(kModels[objects ? 1 : 0], "variables/variables.index", index);
    const harness::Owned<UG_TensorFile> file(UG_OpenTensorFile(folder.c_str(), trial.status()));
    if (!trial.Succeeded()) continue;
    for (int32_t i = 0; i < UG_TensorFileNumTensors(file.get()); ++i) {
      UG_LoadTensor(trial.ctx(), file.get(), UG_TensorFileTensorName(file.get(), i),
                    trial.status());
      trial.Succeeded();
    }
    const harness::LoadedModel model(folder, trial.status());
    trial.Succeeded();
  }
  return trial.complaint();
}

Texts CheckpointSeeds() {
  Texts seeds;
  for (const std::string model : kModels) {
    const std::string index = TestFile("fixtures/" + model + "/variables/variables.index");
    const std::string block = test::BlockOfIndex(index);
    seeds.insert(seeds.end(), {index, block, test::SnappyBlock(block)});
    // The last float32 entry as int32, a string, bool and a variant.
    for (const char dtype : {3, 7, 10, 21})
      seeds.emplace_back(block)[block.rfind("\x08\x01\x12") + 1] = dtype;
  }
  return seeds;
}

}  // namespace

const Target kSavedModel{"saved_model", CheckSavedModel, SavedModelSeeds};
const Target kCheckpoint{"checkpoint", CheckCheckpoint, CheckpointSeeds};

}  // namespace ug::fuzz
