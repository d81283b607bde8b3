// The model as a function of a batch and of the weights that are trained.

#ifndef UNIGRAD_TOOLS_COMMAND_TUNE_NETWORK_H_
#define UNIGRAD_TOOLS_COMMAND_TUNE_NETWORK_H_

#include <functional>
#include <string>

#include "tools/command/tune/inputs.h"

namespace ug::command {

// A traced function that runs `body`, which returns `num_outputs` tensors.
using Body = std::function<Tensors(UG_Context*, const Tensors&, UG_Status*)>;
Owned<UG_Function> NewFunction(const char* name, int num_outputs, Body body, UG_Status* status);

// The output that is trained.
struct Head {
  Head(const ModelGraph& graph, const std::string& fetched, UG_Status* status);

  std::string name;
  UG_Tensor* output;
  // If the output is a "Softmax" or "Sigmoid", in any shape and dtype: that op, and its input.
  // Otherwise nothing, and the output.
  std::string activation;
  UG_Tensor* scores;
};

struct Prediction {
  UG_Tensor* output;
  UG_Tensor* scores;
};

class Network {
 public:
  Network(const ModelGraph& graph, const Inputs& inputs, const Head& head,
          const std::vector<std::string>& weights, UG_Status* status);

  // A model that takes a fixed number of rows needs a multiple of that, and runs under `vmap`. The
  // results then have one more axis in front.
  Prediction Run(UG_Context* ctx, const Tensors& batch, const Tensors& weights,
                 UG_Status* status) const;

 private:
  const Inputs& inputs_;
  Owned<UG_Function> function_;
};

}  // namespace ug::command

#endif  // UNIGRAD_TOOLS_COMMAND_TUNE_NETWORK_H_
