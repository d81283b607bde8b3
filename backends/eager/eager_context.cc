#include "backends/eager/eager_context.h"

#include <algorithm>
#include <cmath>
#include <ctime>

#include "absl/cleanup/cleanup.h"
#include "backends/cpu/compiler/executor.h"
#include "backends/cpu/kernels/kernel.h"
#include "backends/cpu/kernels/small_elementwise.h"
#include "backends/eager/interruptible.h"
#include "core/context/device.h"
#include "core/context/expr.h"

namespace ug {
namespace {

Status CheckNumerics(const Op& op, const Outputs& outputs) {
  for (const TensorRef& output : outputs) {
    if (!output || !IsFloat(output->dtype())) continue;
    const auto check = [&]<typename T>(const T* begin) {
      const T* end = begin + output->size();
      const T* bad = std::find_if(begin, end, [](T value) { return !std::isfinite(value); });
      if (bad == end) return OkStatus();
      const std::string node =
          op.name().empty() ? "" : Message(" in node '", std::string(op.name()), "'");
      return op.Error("produced ", std::isnan(*bad) ? "NaN" : "an infinity", " at element ",
                      bad - begin, " of ", output->spec(), node);
    };
    UG_RETURN_IF_ERROR(output->dtype() == DType::kFloat32 ? check(output->data<float>())
                                                          : check(output->data<double>()));
  }
  return OkStatus();
}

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

EagerContext::EagerContext(const EagerOptions& options)
    : options_(options), kernels_(KernelTable::Get()), threads_(New<Threads>(options.threads)) {}

EagerContext::EagerContext(EagerContext& base, RunControl control)
    : options_(base.options_),
      kernels_(base.kernels_),
      threads_(base.threads_),
      base_(&base),
      control_(std::move(control)) {
  if (!control_.metadata) control_.metadata = base.control_.metadata;
  if (control_.metadata) options_.optimize = false;
}

Status EagerContext::RequireDevice(const std::string& user, int device) const {
  if (device < options_.devices) return OkStatus();
  return InvalidArgument(user, ": there is no device ", DeviceName(device), "; the context has ",
                         options_.devices);
}

Status EagerContext::Poll() {
  if (control_.cancellation && control_.cancellation->requested.load(std::memory_order_relaxed)) {
    return absl::CancelledError("the run was cancelled");
  }
  if (control_.deadline && std::chrono::steady_clock::now() >= *control_.deadline) {
    return absl::DeadlineExceededError("the run passed its deadline");
  }
  if (control_.check) UG_RETURN_IF_ERROR(control_.check->RunIfDue());
  return base_ ? base_->Poll() : OkStatus();
}

Ref<Context> EagerContext::WithoutDeadlines() {
  if (!base_) return Ref<Context>(this);
  RunControl control = control_;
  control.deadline.reset();
  return New<EagerContext>(static_cast<EagerContext&>(*base_->WithoutDeadlines()),
                           std::move(control));
}

Status EagerContext::Execute(const Op& op, Inputs inputs, Outputs& outputs) {
  for (const Tensor* input : inputs) {
    if (input->trace() != nullptr) return EscapedTensor(op.type(), *input);
    if (input->value() == nullptr) {
      return absl::InternalError(Message(op.type(), ": reads a tensor that the tape did not keep"));
    }
  }
  if (op.def().elementwise && op.device() == kAnyDevice && !interruptible() &&
      !options_.check_numerics) {
    if (TensorRef result = TrySmallElementwise(op.def(), inputs)) {
      outputs.push_back(std::move(result));
      return OkStatus();
    }
  }
  if (interruptible()) UG_RETURN_IF_ERROR(Poll());
  if (op.device() != kAnyDevice) return ExecutePlaced(op, inputs, outputs);
  UG_RETURN_IF_ERROR(control_.metadata ? DispatchTimed(op, inputs, outputs)
                                       : Dispatch(op, inputs, outputs));
  // An op that only passes a value on has produced nothing.
  if (!options_.check_numerics || op.Is("Const") || op.Is("Identity") || op.def().expand)
    return OkStatus();
  return CheckNumerics(op, outputs);
}

Status EagerContext::ExecutePlaced(const Op& op, Inputs inputs, Outputs& outputs) {
  UG_RETURN_IF_ERROR(RequireDevice(op.type(), op.device()));
  if (HoldsPlacedNodes(op, inputs)) return RunUncompiled(*this, op, inputs, outputs);
  Op here = op;
  here.set_device(kAnyDevice);
  Status status;
  devices().Run({op.device()}, [&](int) { status = Execute(here, inputs, outputs); });
  return status;
}

Status EagerContext::DispatchTimed(const Op& op, Inputs inputs, Outputs& outputs) {
  const auto start = RunMetadata::Clock::now();
  Status status = Dispatch(op, inputs, outputs);
  // A call is no node: its graph is listed as a partition.
  if (!op.Is("PartitionedCall")) {
    control_.metadata->AddExecution(op, devices().current(), start, RunMetadata::Clock::now());
  }
  return status;
}

Status EagerContext::Dispatch(const Op& op, Inputs inputs, Outputs& outputs) {
  const OpDef& def = op.def();
  const Kernel* kernel = kernels_.Find(def);
  if (def.evaluate) return def.evaluate(*this, op, inputs, outputs);
  if (def.expand && (kernel == nullptr || !kernel->Serves(inputs))) {
    if (!IsCompilable(op)) return Expand(*this, op, inputs, outputs);
    return options_.optimize && !options_.check_numerics
               ? RunCompiled(*this, op, inputs, outputs)
               : RunUncompiled(*this, op, inputs, outputs);
  }
  InferredOutputs inferred;
  UG_RETURN_IF_ERROR(Infer(op, inputs, inferred));
  if (kernel != nullptr) {
    const auto run = [&] { return RunKernel(*kernel, op, inputs, inferred, pool(), outputs); };
    return interruptible() ? RunInterruptibly(*this, run) : run();
  }
  for (const InferredOutput& output : inferred) {
    if (!output.value) return absl::UnimplementedError(Message(op.type(), " has no kernel"));
    outputs.push_back(output.value->Alias());
  }
  return OkStatus();
}

}  // namespace ug
