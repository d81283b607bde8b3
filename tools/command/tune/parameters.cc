#include "tools/command/tune/parameters.h"

#include <fnmatch.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "tools/command/printable.h"

namespace ug::command {
namespace {

// The whole name, or its start up to a '/' or '.'.
bool Matches(const std::string& pattern, const std::string& name) {
  return pattern == name || fnmatch(pattern.c_str(), name.c_str(), 0) == 0 ||
         fnmatch((pattern + "[/.]*").c_str(), name.c_str(), 0) == 0;
}

bool MatchesAny(const std::vector<std::string>& patterns, const std::string& name) {
  return std::ranges::any_of(patterns, [&](const std::string& p) { return Matches(p, name); });
}

// The rows of the squarest matrix that a weight's axes can be divided into, which has the smallest
// factors. That keeps a filter's output channels apart from the rest, at whichever end they are.
int64_t RowsAsMatrix(const UG_Tensor* weight) {
  const int64_t size = UG_TensorSize(weight);
  int64_t best = UG_TensorDim(weight, 0);
  int64_t rows = best;
  for (int axis = 1; axis + 1 < UG_TensorRank(weight); ++axis) {
    rows *= UG_TensorDim(weight, axis);
    if (rows + size / rows < best + size / best) best = rows;
  }
  return best;
}

// Not a vector, nor one with axes added for broadcasting.
bool IsMatrix(const UG_Tensor* weight) {
  return UG_TensorRank(weight) == 2 || WithoutOnes(SizesOf(weight)).size() >= 2;
}

}  // namespace

std::vector<std::string> ChooseWeights(UG_Context* ctx, const UG_LoadedModel* model,
                                       const ModelGraph& graph, const Inputs& inputs,
                                       const Tuning& options, UG_Status* status) {
  std::vector<std::string> trainable;
  std::vector<std::string> chosen;
  for (int w = 0; Ok(status) && w < UG_ModelNumWeights(model); ++w) {
    const std::string name = UG_ModelWeightName(model, w);
    if (UG_ModelWeightIsTrainable(model, w) == 0 &&
        std::ranges::count(options.weights, name) == 0) {
      continue;
    }
    const UG_Tensor* const value = UG_GetModelWeight(ctx, model, name.c_str(), status);
    const UG_Tensor* const tensor = graph.FindIfAny(name);
    if (UG_DataTypeIsFloat(UG_TensorType(value)) == 0 || UG_TensorSize(value) == 0 ||
        tensor == nullptr || inputs.constants().IndexOf(tensor) >= 0) {
      continue;
    }
    trainable.push_back(name);
    if ((options.weights.empty() || MatchesAny(options.weights, name)) &&
        !MatchesAny(options.frozen, name) && (options.lora == 0 || IsMatrix(value))) {
      chosen.push_back(name);
    }
  }
  const auto require_matches = [&](const char* flag, const std::vector<std::string>& patterns) {
    for (const std::string& pattern : patterns) {
      if (std::ranges::any_of(trainable, [&](auto& name) { return Matches(pattern, name); }))
        continue;
      Fail(status, flag + (": '" + pattern) +
                       "' matches no weight that can be trained; those are " + Listed(trainable));
    }
  };
  require_matches("--weights", options.weights);
  require_matches("--freeze", options.frozen);
  if (trainable.empty()) Fail(status, "the model has no weights that can be trained");
  if (chosen.empty()) {
    Fail(status, options.lora > 0 ? "--lora: none of the chosen weights is a matrix"
                                  : "--freeze leaves no weight to train");
  }
  return chosen;
}

Parameters::Parameters(UG_Context* ctx, const UG_LoadedModel* model,
                       const std::vector<std::string>& weights, const Tuning& options,
                       UG_Status* status)
    : rank_(options.lora), scale_(options.lora_alpha ? *options.lora_alpha / rank_ : 1) {
  for (const std::string& name : weights) {
    UG_Tensor* const weight = UG_GetModelWeight(ctx, model, name.c_str(), status);
    if (!Ok(status)) return;
    stored_.push_back(weight);
    const UG_DataType dtype = UG_DataTypeWidened(UG_TensorType(weight));
    if (rank_ == 0) {
      names_.push_back(name);
      initial_.push_back(UG_Cast(ctx, weight, dtype, status));
      continue;
    }
    const int64_t a[] = {RowsAsMatrix(weight), rank_};
    const int64_t b[] = {rank_, UG_TensorSize(weight) / a[0]};
    const auto seed = static_cast<int64_t>(options.seed * uint64_t{1'000'003} + stored_.size());
    names_.insert(names_.end(), {name + "/lora_a", name + "/lora_b"});
    initial_.push_back(UG_InitNormal(ctx, dtype, a, 2, 0, 1 / std::sqrt(a[0]), seed, status));
    initial_.push_back(UG_Fill(ctx, b, 2, UG_NewScalar(ctx, dtype, 0, status), status));
  }
}

std::string Parameters::DigestOfBases(UG_Status* status) const {
  if (rank_ == 0) return "";
  uint64_t digest = 0xcbf29ce484222325;  // FNV-1a, which every build computes alike.
  for (const UG_Tensor* weight : stored_) {
    const auto* const bytes = static_cast<const uint8_t*>(UG_TensorData(weight, status));
    if (!Ok(status)) return "";
    digest =
        std::accumulate(bytes, bytes + UG_TensorByteSize(weight), digest,
                        [](uint64_t sum, uint8_t byte) { return (sum ^ byte) * 0x100000001b3; });
  }
  return std::to_string(digest);
}

Tensors Parameters::Weights(UG_Context* ctx, const Tensors& parameters, UG_Status* status) const {
  Tensors weights;
  for (size_t w = 0; w < stored_.size(); ++w) {
    UG_Tensor* weight = parameters[w];
    if (rank_ > 0) {
      UG_Tensor* const a = parameters[2 * w];
      const UG_DataType dtype = UG_TensorType(a);
      UG_Tensor* const b =
          UG_Mul(ctx, parameters[2 * w + 1], UG_NewScalar(ctx, dtype, scale_, status), status);
      UG_Tensor* const update =
          UG_Reshape(ctx, UG_MatMul(ctx, a, b, 0, 0, status), UG_TensorDims(stored_[w]),
                     UG_TensorRank(stored_[w]), status);
      weight = UG_AddV2(ctx, UG_Cast(ctx, stored_[w], dtype, status), update, status);
    }
    const UG_DataType stored = UG_TensorType(stored_[w]);
    weights.push_back(UG_TensorType(weight) == stored ? weight
                                                      : UG_Cast(ctx, weight, stored, status));
  }
  return weights;
}

}  // namespace ug::command
