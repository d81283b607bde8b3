// Which weights are trained, and the parameters that the optimizer changes in their place.

#ifndef UNIGRAD_TOOLS_COMMAND_TUNE_PARAMETERS_H_
#define UNIGRAD_TOOLS_COMMAND_TUNE_PARAMETERS_H_

#include <string>

#include "tools/command/tune/inputs.h"

namespace ug::command {

// Those that the options choose, of the weights that the graph has and that are not fed.
std::vector<std::string> ChooseWeights(UG_Context* ctx, const UG_LoadedModel* model,
                                       const ModelGraph& graph, const Inputs& inputs,
                                       const Tuning& options, UG_Status* status);

// A parameter is a weight in at least float32. With LoRA a weight has two, `a` and `b`, and is what
// it was plus a multiple of their product.
class Parameters {
 public:
  Parameters(UG_Context* ctx, const UG_LoadedModel* model, const std::vector<std::string>& weights,
             const Tuning& options, UG_Status* status);

  const std::vector<std::string>& names() const { return names_; }
  const Tensors& initial() const { return initial_; }
  // The same for the same weights under LoRA's products; empty without LoRA.
  std::string DigestOfBases(UG_Status* status) const;

  // In the dtypes that the model has them in.
  Tensors Weights(UG_Context* ctx, const Tensors& parameters, UG_Status* status) const;

 private:
  const int rank_;
  const double scale_;
  Tensors stored_;
  std::vector<std::string> names_;
  Tensors initial_;
};

}  // namespace ug::command

#endif  // UNIGRAD_TOOLS_COMMAND_TUNE_PARAMETERS_H_
