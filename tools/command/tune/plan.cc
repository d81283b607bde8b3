#include "tools/command/tune/plan.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>
#include <random>

namespace ug::command {
namespace {

// The standard fixes the generator's numbers, but not what std::shuffle makes of them.
void Shuffle(Rows& rows, int64_t seed, int64_t round) {
  std::seed_seq seeds{seed, seed >> 32, round};
  std::mt19937_64 generator(seeds);
  for (size_t i = rows.size(); i > 1; --i) std::swap(rows[i - 1], rows[generator() % i]);
}

}  // namespace

Plan::Plan(const Tuning& options, int64_t num_rows, UG_Status* status) : options_(options) {
  if (!Ok(status)) return;
  const int64_t held =
      std::max<int64_t>(std::llround(options.held_back * static_cast<double>(num_rows)),
                        options.held_back > 0 ? 1 : 0);
  if (held >= num_rows) {
    Fail(status,
         "--held-back leaves none of the " + std::to_string(num_rows) + " rows to train on");
    return;
  }
  trained_.resize(num_rows);
  std::iota(trained_.begin(), trained_.end(), 0);
  Shuffle(trained_, options.seed, 0);
  held_back_.assign(trained_.end() - held, trained_.end());
  std::ranges::sort(held_back_);
  trained_.resize(num_rows - held);
}

int64_t Plan::BatchSize(int64_t step) const {
  const int64_t size = options_.batch_size;
  return std::min(size, num_trained() - step % steps_per_epoch() * size);
}

Rows Plan::Batch(int64_t step) {
  if (const int64_t epoch = step / steps_per_epoch(); epoch != epoch_) {
    epoch_ = epoch;
    std::ranges::sort(trained_);
    Shuffle(trained_, options_.seed, 1 + epoch);
  }
  const auto first = trained_.begin() + step % steps_per_epoch() * options_.batch_size;
  return {first, first + BatchSize(step)};
}

double Plan::LearningRate(int64_t step) const {
  const double rate = options_.learning_rate;
  const int64_t warmup = options_.warmup;
  if (step < warmup) return rate * static_cast<double>(step + 1) / static_cast<double>(warmup);
  const double done =
      static_cast<double>(step - warmup) / static_cast<double>(num_steps() - warmup);
  if (options_.schedule == "linear") return rate * (1 - done);
  if (options_.schedule == "cosine") return rate * (1 + std::cos(std::numbers::pi * done)) / 2;
  return rate;
}

}  // namespace ug::command
