// Which rows each step trains on, and at what rate. All follows from the options and the number of
// the step, so a run can resume anywhere.

#ifndef UNIGRAD_TOOLS_COMMAND_TUNE_PLAN_H_
#define UNIGRAD_TOOLS_COMMAND_TUNE_PLAN_H_

#include "tools/command/tune/column.h"

namespace ug::command {

class Plan {
 public:
  Plan(const Tuning& options, int64_t num_rows, UG_Status* status);

  const Rows& held_back() const { return held_back_; }
  int64_t num_trained() const { return std::ssize(trained_); }
  int64_t steps_per_epoch() const { return (num_trained() - 1) / options_.batch_size + 1; }
  int64_t num_steps() const { return steps_per_epoch() * options_.epochs; }

  // The last batch of an epoch has the rows that are left.
  int64_t BatchSize(int64_t step) const;
  Rows Batch(int64_t step);
  double LearningRate(int64_t step) const;

 private:
  const Tuning& options_;
  Rows held_back_;
  Rows trained_;  // Shuffled for `epoch_`.
  int64_t epoch_ = -1;
};

}  // namespace ug::command

#endif  // UNIGRAD_TOOLS_COMMAND_TUNE_PLAN_H_
