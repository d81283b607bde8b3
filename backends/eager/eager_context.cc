#include "backends/eager/eager_context.h"

#include <algorithm>
#include <cmath>

#include "backends/cpu/kernels/elementwise.h"
#include "backends/cpu/kernels/interruptible.h"
#include "backends/cpu/kernels/kernel.h"
#include "backends/eager/graph_calls.h"
#include "backends/pjrt/runtime.h"
#include "backends/pjrt/single_op.h"
#include "core/context/complex.h"
#include "core/context/device.h"
#include "core/context/expr.h"
#include "core/context/narrow.h"
#include "core/function/call.h"

namespace ug {
namespace {

Status CheckNumerics(const Op& op, const Outputs& outputs) {
  for (const TensorRef& output : outputs) {
    if (!output || !IsInexact(output->dtype())) continue;
    const int parts = IsComplex(output->dtype()) ? 2 : 1;
    const auto check = [&]<typename T>(T /*type*/) {
      const T* begin = output->data<T>();
      const T* end = begin + parts * output->size();
      const T* bad = std::find_if(begin, end, [](T value) { return !std::isfinite(value); });
      if (bad == end) return OkStatus();
      const std::string node =
          op.name().empty() ? "" : Message(" in node '", std::string(op.name()), "'");
      return op.Error("produced ", std::isnan(*bad) ? "NaN" : "an infinity", " at element ",
                      (bad - begin) / parts, " of ", output->spec(), node);
    };
    UG_RETURN_IF_ERROR(VisitDType<kFloats>(PartOf(output->dtype()), check));
  }
  return OkStatus();
}

}  // namespace

EagerContext::EagerContext(const EvaluatorOptions& options)
    : Evaluator(options), kernels_(KernelTable::Get()), devices_(New<Devices>()) {}

EagerContext::EagerContext(EagerContext& base, RunControl control)
    : Evaluator(base, std::move(control)), kernels_(base.kernels_), devices_(base.devices_) {}

Ref<Evaluator> EagerContext::With(RunControl control) {
  return New<EagerContext>(*this, std::move(control));
}

Status EagerContext::RequireDevice(const std::string& user, int device) const {
  if (device < options().devices) return OkStatus();
  return InvalidArgument(user, ": there is no device ", DeviceName(device), "; the context has ",
                         options().devices);
}

Status EagerContext::Execute(const Op& op, Inputs inputs, Outputs& outputs) {
  bool on_device = false;
  for (const Tensor* input : inputs) {
    if (input->on_host()) [[likely]]
      continue;
    if (input->trace() != nullptr) return EscapedTensor(op.type(), *input);
    if (input->storage() == nullptr) {
      return absl::InternalError(Message(op.type(), ": reads a tensor that the tape did not keep"));
    }
    on_device = true;
  }
  if (on_device || IsPluginDevice(op.device())) [[unlikely]]
    return ExecuteAway(op, inputs, outputs);
  if (op.def().elementwise() && op.device() == kAnyDevice && !interruptible() &&
      !options().check_numerics) {
    if (TensorRef result = TrySmallElementwise(op.def(), inputs)) {
      outputs.push_back(std::move(result));
      return OkStatus();
    }
  }
  if (interruptible()) UG_RETURN_IF_ERROR(Poll());
  if (op.device() != kAnyDevice) return ExecutePlaced(op, inputs, outputs);
  UG_RETURN_IF_ERROR(observer() ? DispatchTimed(op, inputs, outputs)
                                : Dispatch(op, inputs, outputs));
  // An op that only passes a value on has produced nothing.
  if (!options().check_numerics || op.def().source() || op.def().transparent() || op.def().expand)
    return OkStatus();
  return CheckNumerics(op, outputs);
}

Status EagerContext::ExecuteAway(const Op& op, Inputs inputs, Outputs& outputs) {
  if (IsHostDevice(op.device())) return ExecuteOnHost(*this, op, inputs, outputs);
  if (interruptible()) UG_RETURN_IF_ERROR(Poll());
  if (op.def().runs_graph()) return RunGraph(*this, op, inputs, outputs);
  UG_ASSIGN_OR_RETURN(pjrt::Device* const device, op.device() == kAnyDevice
                                                      ? pjrt::DeviceOf(inputs)
                                                      : pjrt::FindDevice(options(), op.device()));
  Op here = op;
  here.set_device(kAnyDevice);
  // Only on the host can a result be checked, or an op be timed.
  if (device == nullptr || !compiles()) return ExecuteOnHost(*this, here, inputs, outputs);
  return pjrt::ExecuteOn(*device, *this, here, inputs, outputs);
}

Status EagerContext::ExecutePlaced(const Op& op, Inputs inputs, Outputs& outputs) {
  UG_RETURN_IF_ERROR(RequireDevice(op.type(), op.device()));
  Op here = op;
  if (NamedRuntime(op) == &pjrt::AnyDeviceRuntime())
    here.Set("runtime", Share<const Runtime*>(nullptr));
  if (RunsOnSeveralDevices(*this, here, inputs)) return RunGraph(*this, here, inputs, outputs);
  here.set_device(kAnyDevice);
  Status status;
  devices().Run({op.device()}, [&](int) { status = Execute(here, inputs, outputs); });
  return status;
}

Status EagerContext::DispatchTimed(const Op& op, Inputs inputs, Outputs& outputs) {
  const auto start = Observer::Clock::now();
  Status status = Dispatch(op, inputs, outputs);
  // A call is no node: its graph is listed as a partition.
  if (!op.Is(OpKind::kCall)) {
    observer()->AddExecution(op, devices().current(), start, Observer::Clock::now());
  }
  return status;
}

Status EagerContext::Dispatch(const Op& op, Inputs inputs, Outputs& outputs) {
  const OpDef& def = op.def();
  const Kernel* kernel = kernels_.Find(def);
  if (def.evaluate) return def.evaluate(*this, op, inputs, outputs);
  if (def.runs_graph()) return RunGraph(*this, op, inputs, outputs);
  if ((def.expand && (kernel == nullptr || !kernel->Serves(inputs))) || RunsByParts(op, inputs)) {
    return Expand(*this, op, inputs, outputs);
  }
  if (kernel != nullptr && HasAny(inputs, kernel->Lacks(def))) [[unlikely]] {
    return ExecuteWidened(
        kernel->Lacks(def), op, inputs, outputs,
        [&](const Op& step, Inputs in, Outputs& out) { return Dispatch(step, in, out); });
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
