#include "tools/command/tune/state.h"

#include "tools/command/model_graph.h"

namespace ug::command {
namespace {

constexpr char kLosses[] = "history/loss";
constexpr char kHeldBackLosses[] = "history/held-back loss";

UG_Tensor* NewVector(UG_Context* ctx, const std::vector<double>& values, UG_Status* status) {
  const int64_t size = std::ssize(values);
  return UG_NewTensor(ctx, UG_FLOAT64, &size, 1, values.data(), size * sizeof(double), status);
}

std::vector<double> LoadVector(UG_Context* ctx, const UG_TensorFile* file, const char* name,
                               UG_Status* status) {
  const UG_Tensor* const tensor =
      UG_Cast(ctx, UG_LoadTensor(ctx, file, name, status), UG_FLOAT64, status);
  const auto* const first = static_cast<const double*>(UG_TensorData(tensor, status));
  return {first, first + (Ok(status) ? UG_TensorSize(tensor) : 0)};
}

std::string Differs(const std::string& refusal, const std::string& key, const char* saved,
                    const std::string& value) {
  return refusal + " is from a run with " + key + " " + saved + ", not " + value;
}

}  // namespace

void State::Save(UG_Context* ctx, const std::string& path, const Settings& settings,
                 UG_Status* status) const {
  const Owned<UG_Context> scope(UG_NewScope(ctx, status));
  std::vector<const char*> all_names = CStrings(names);
  Tensors all;
  for (const Owned<UG_Tensor>& tensor : tensors) all.push_back(tensor.get());
  all_names.insert(all_names.end(), {kLosses, kHeldBackLosses});
  all.push_back(NewVector(scope.get(), losses, status));
  all.push_back(NewVector(scope.get(), held_back_losses, status));
  std::vector<const char*> keys;
  std::vector<const char*> values;
  for (const auto& [key, value] : settings) {
    keys.push_back(key.c_str());
    values.push_back(value.c_str());
  }
  UG_SaveTensors(path.c_str(), all_names.data(), all.data(), Count(all), keys.data(), values.data(),
                 Count(keys), status);
}

void State::Load(UG_Context* ctx, const std::string& path, const Settings& settings,
                 UG_Status* status) {
  const Owned<UG_Context> scope(UG_NewScope(ctx, status));
  const Owned<UG_TensorFile> file(UG_OpenTensorFile(path.c_str(), status));
  const std::string refusal = "--resume: " + path;
  for (const auto& [key, value] : settings) {
    const char* const saved = UG_TensorFileValue(file.get(), key.c_str());
    if (saved == nullptr) return Fail(status, refusal + " is not a checkpoint of `unigrad tune`");
    if (saved == value) continue;
    return Fail(status, Differs(refusal, key, saved, value));
  }
  for (size_t i = 0; i < names.size(); ++i) {
    UG_Tensor* const saved = UG_LoadTensor(scope.get(), file.get(), names[i].c_str(), status);
    if (SpecOf(saved) != SpecOf(tensors[i].get())) {
      return Fail(status, refusal + " has '" + names[i] + "' as " + SpecOf(saved) + ", not " +
                              SpecOf(tensors[i].get()));
    }
    tensors[i].reset(UG_RetainTensor(saved));
  }
  losses = LoadVector(scope.get(), file.get(), kLosses, status);
  held_back_losses = LoadVector(scope.get(), file.get(), kHeldBackLosses, status);
}

}  // namespace ug::command
