// The compiled training step, and the evaluation beside it.

#ifndef UNIGRAD_TOOLS_COMMAND_TUNE_TRAINER_H_
#define UNIGRAD_TOOLS_COMMAND_TUNE_TRAINER_H_

#include "tools/command/tune/cluster.h"
#include "tools/command/tune/loss.h"
#include "tools/command/tune/parameters.h"
#include "tools/command/tune/state.h"

namespace ug::command {

// Every rank makes the same calls, takes its part of the rows, and gets the same results.
class Trainer {
 public:
  // It borrows all of these.
  struct Parts {
    const Tuning& options;
    const Cluster& cluster;
    const Inputs& inputs;
    const Network& network;
    const Loss& loss;
    const Parameters& parameters;
  };
  Trainer(const Parts& parts, UG_Status* status);
  Trainer(const Trainer&) = delete;
  Trainer& operator=(const Trainer&) = delete;

  State Start(UG_Context* ctx, UG_Status* status) const;

  struct Outcome {
    double loss;
    double gradient_norm;
    bool stop;  // Some rank wants to.
  };
  // Updates the state's tensors in place.
  Outcome Step(UG_Context* ctx, State& state, const Rows& rows, double learning_rate, bool stop,
               UG_Status* status) const;

  struct Score {
    double loss = 0;
    double accuracy = 0;
  };
  Score Evaluate(UG_Context* ctx, const State& state, const Rows& rows, UG_Status* status) const;

  // The model's weights as the state has them.
  Tensors Weights(UG_Context* ctx, const State& state, UG_Status* status) const;

 private:
  // The first arguments of both functions: this rank's rows of each input and of the target, and
  // each row's share in the mean.
  Tensors ReadBatch(UG_Context* ctx, const Rows& rows, UG_Status* status) const;
  Tensors ParametersOf(const State& state) const;
  // This rank's part of the means. The parameters follow the batch in `arguments`.
  Loss::Terms Means(UG_Context* ctx, const Tensors& arguments, UG_Status* status) const;
  Tensors TraceStep(UG_Context* ctx, const Tensors& arguments, UG_Status* status) const;

  const Parts parts_;
  const int batch_tensors_;
  const int num_parameters_;
  const Owned<UG_Optimizer> optimizer_;
  const int state_size_;
  Owned<UG_Function> step_;
  Owned<UG_Function> evaluation_;
};

}  // namespace ug::command

#endif  // UNIGRAD_TOOLS_COMMAND_TUNE_TRAINER_H_
