// A UG_LoadedModel with a chosen signature, whose names are strings.

#ifndef UNIGRAD_TESTS_HARNESS_LOADED_MODEL_H_
#define UNIGRAD_TESTS_HARNESS_LOADED_MODEL_H_

#include <string>
#include <vector>

#include "tests/harness/model.h"

namespace ug::harness {

class LoadedModel {
 public:
  using Names = std::vector<std::string>;

  // All that follows reports to `status`. The signature is the first until another is chosen.
  LoadedModel(const std::string& path, UG_Status* status, const Names& tags = {});

  UG_LoadedModel* get() const { return model_.get(); }
  LoadedModel& Choose(const std::string& signature);
  Names Weights(bool only_trainable = false) const;

  // All results are NULL on failure.
  Tensors Run(UG_Context* ctx, const Names& feed_names, const Tensors& feeds,
              const Names& fetch_names);
  Owned<UG_Function> Function(const Names& feed_names, const Names& fetch_names) const;

 private:
  UG_Status* const status_;
  const Owned<UG_LoadedModel> model_;
  int32_t signature_ = 0;
};

}  // namespace ug::harness

#endif  // UNIGRAD_TESTS_HARNESS_LOADED_MODEL_H_
