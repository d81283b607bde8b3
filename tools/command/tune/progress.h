// A progress bar on stderr, if that is a terminal.

#ifndef UNIGRAD_TOOLS_COMMAND_TUNE_PROGRESS_H_
#define UNIGRAD_TOOLS_COMMAND_TUNE_PROGRESS_H_

#include <chrono>
#include <cstdint>

namespace ug::command {

class Progress {
 public:
  Progress(bool wanted, int64_t num_steps);
  ~Progress() { Clear(); }

  // After each step, with the number that are done.
  void Show(int64_t steps, double loss);
  // Before anything else is printed.
  void Clear();

 private:
  using Clock = std::chrono::steady_clock;

  const bool enabled_;
  const int64_t num_steps_;
  // The pace is measured from the end of the first step, which compiles.
  int64_t first_step_ = 0;
  Clock::time_point start_;
  Clock::time_point drawn_at_;
  bool drawn_ = false;
};

}  // namespace ug::command

#endif  // UNIGRAD_TOOLS_COMMAND_TUNE_PROGRESS_H_
