#include "tests/harness/loaded_model.h"

namespace ug::harness {
namespace {

std::vector<const char*> PointersTo(const LoadedModel::Names& names) {
  std::vector<const char*> pointers;
  pointers.reserve(names.size());
  for (const std::string& name : names) pointers.push_back(name.c_str());
  return pointers;
}

}  // namespace

LoadedModel::LoadedModel(const std::string& path, UG_Status* status, const Names& tags)
    : status_(status),
      model_(UG_LoadModel(path.c_str(), PointersTo(tags).data(), tags.size(), status)) {}

LoadedModel& LoadedModel::Choose(const std::string& signature) {
  signature_ = UG_FindSignature(get(), signature.c_str(), status_);
  return *this;
}

LoadedModel::Names LoadedModel::Weights(bool only_trainable) const {
  Names names;
  for (int32_t w = 0; w < UG_ModelNumWeights(get()); ++w) {
    if (!only_trainable || UG_ModelWeightIsTrainable(get(), w) != 0)
      names.emplace_back(UG_ModelWeightName(get(), w));
  }
  return names;
}

Tensors LoadedModel::Run(UG_Context* ctx, const Names& feed_names, const Tensors& feeds,
                         const Names& fetch_names) {
  Tensors outputs(fetch_names.size());
  UG_RunModel(ctx, get(), signature_, PointersTo(feed_names).data(), feeds.data(), feeds.size(),
              PointersTo(fetch_names).data(), outputs.data(), outputs.size(), status_);
  return outputs;
}

Owned<UG_Function> LoadedModel::Function(const Names& feed_names, const Names& fetch_names) const {
  return Owned<UG_Function>(UG_ModelFunction(get(), signature_, PointersTo(feed_names).data(),
                                             feed_names.size(), PointersTo(fetch_names).data(),
                                             fetch_names.size(), status_));
}

}  // namespace ug::harness
