#include "tools/command/tune/progress.h"

#include <unistd.h>

#include <cinttypes>
#include <cstdio>
#include <string>

namespace ug::command {
namespace {

constexpr int kWidth = 20;
constexpr std::chrono::milliseconds kPause(100);

}  // namespace

Progress::Progress(bool wanted, int64_t num_steps)
    : enabled_(wanted && isatty(STDERR_FILENO) != 0), num_steps_(num_steps) {}

void Progress::Show(int64_t steps, double loss) {
  const Clock::time_point now = Clock::now();
  if (!enabled_ || (drawn_ && now - drawn_at_ < kPause)) return;
  if (first_step_ == 0) {
    first_step_ = steps;
    start_ = now;
  }
  std::fprintf(stderr, "\r[%-*s] step %" PRId64 "/%" PRId64 ", loss %.4g", kWidth,
               std::string(kWidth * steps / num_steps_, '#').c_str(), steps, num_steps_, loss);
  if (steps > first_step_) {
    const int64_t left =
        (now - start_) / (steps - first_step_) * (num_steps_ - steps) / std::chrono::seconds(1);
    std::fprintf(stderr, ", %" PRId64 ":%02" PRId64 " left", left / 60, left % 60);
  }
  std::fputs("\033[K", stderr);
  drawn_at_ = now;
  drawn_ = true;
}

void Progress::Clear() {
  if (drawn_) std::fputs("\r\033[K", stderr);
  drawn_ = false;
}

}  // namespace ug::command
