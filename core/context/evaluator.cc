#include "core/context/evaluator.h"

#include <ctime>

#include "absl/cleanup/cleanup.h"

namespace ug {
namespace {

// Several times cheaper than steady_clock, which counts when it is read before every instruction.
std::chrono::nanoseconds CoarseNow() {
  timespec now;
  clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
  return std::chrono::seconds(now.tv_sec) + std::chrono::nanoseconds(now.tv_nsec);
}

}  // namespace

PeriodicCheck::PeriodicCheck(std::chrono::nanoseconds interval, std::function<Status()> check)
    : interval_(interval), check_(std::move(check)), due_(CoarseNow() + interval) {}

Status PeriodicCheck::RunIfDue() {
  std::chrono::nanoseconds due = due_.load(std::memory_order_relaxed);
  // It is never due while it runs, since the check may run ops of its own.
  if (CoarseNow() < due || !due_.compare_exchange_strong(due, std::chrono::nanoseconds::max())) {
    return OkStatus();
  }
  const absl::Cleanup rearm = [&] { due_.store(due, std::memory_order_relaxed); };
  UG_RETURN_IF_ERROR(check_());
  due = CoarseNow() + interval_;
  return OkStatus();
}

Evaluator::Evaluator(const EvaluatorOptions& options)
    : options_(options), pool_(New<Pool>(options.threads)) {}

Evaluator::Evaluator(Evaluator& base, RunControl control)
    : options_(base.options_), pool_(base.pool_), base_(&base), control_(std::move(control)) {
  if (!control_.observer) control_.observer = base.control_.observer;
  if (control_.observer) options_.optimize = false;
  if (control_.full_precision) options_.tensor_float_32 = false;
}

Status Evaluator::Poll() {
  if (control_.cancellation && control_.cancellation->requested.load(std::memory_order_relaxed)) {
    return absl::CancelledError("the run was cancelled");
  }
  if (control_.deadline && std::chrono::steady_clock::now() >= *control_.deadline) {
    return absl::DeadlineExceededError("the run passed its deadline");
  }
  if (control_.check) UG_RETURN_IF_ERROR(control_.check->RunIfDue());
  return base_ ? base_->Poll() : OkStatus();
}

Ref<Evaluator> Evaluator::WithoutDeadlines() {
  if (!base_) return Ref<Evaluator>(this);
  RunControl control = control_;
  control.deadline.reset();
  return base_->WithoutDeadlines()->With(std::move(control));
}

Status ExecuteOnHost(Evaluator& evaluator, const Op& op, Inputs inputs, Outputs& outputs) {
  // The others get no further reference, which would keep them from being donated.
  Outputs copies;
  TensorPointers operands(inputs.begin(), inputs.end());
  for (Tensor*& operand : operands) {
    if (operand->on_host()) continue;
    UG_ASSIGN_OR_RETURN(copies.emplace_back(), operand->OnHost());
    operand = copies.back().get();
  }
  return evaluator.Execute(op, operands, outputs);
}

}  // namespace ug
