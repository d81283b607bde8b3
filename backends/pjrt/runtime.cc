#include "backends/pjrt/runtime.h"

#include <optional>

#include "backends/pjrt/part.h"
#include "backends/pjrt/staging.h"
#include "backends/stablehlo/module.h"
#include "core/context/expr.h"
#include "core/graph/replay.h"

namespace ug::pjrt {
namespace {

// What a staged graph is replayed into.
class Conductor final : public Wrapper {
 public:
  Conductor(Evaluator& evaluator, const Target& target) : Wrapper(evaluator), target_(target) {}

  Status Execute(const Op& op, Inputs inputs, Outputs& outputs) override {
    if (op.Is(OpKind::kCall))
      return RunPart(*SubgraphAt(op, 0), target_, evaluator(), inputs, outputs);
    if (IsControlFlow(op)) return Expand(*this, op, inputs, outputs);
    if (!op.Is(OpKind::kIdentity)) return ExecuteOnHost(evaluator(), op, inputs, outputs);
    outputs.push_back(inputs[0]->Alias());
    return OkStatus();
  }

 private:
  const Target& target_;
};

class DeviceExecutable final : public Executable {
 public:
  DeviceExecutable(const Target& target, Staged staged)
      : target_(target), staged_(std::move(staged)) {}

  Status Run(Evaluator& evaluator, Inputs arguments, Outputs& results) const override {
    UG_RETURN_IF_ERROR(Replay(*staged_.graph, *New<Conductor>(evaluator, target_),
                              TakeArguments(arguments), results));
    GiveFreshIdentities(results);
    return OkStatus();
  }

  std::string Describe() const override {
    std::string text = Message("calls run on ", target_.device.name(), "\n");
    for (const std::string& reason : staged_.reasons) absl::StrAppend(&text, reason, "\n");
    return text + ToString(*staged_.graph);
  }

  size_t host_nodes() const { return staged_.reasons.size(); }

 private:
  const Target target_;
  const Staged staged_;
};

class DeviceRuntime final : public Runtime {
 public:
  explicit DeviceRuntime(std::optional<Target> target) : target_(std::move(target)) {}

  StatusOr<bool> Keeps(const Op& op, Inputs /*inputs*/) const override { return hlo::HasRule(op); }
  StatusOr<Ref<const Executable>> Compile(GraphRef graph, Evaluator& evaluator) const override {
    UG_ASSIGN_OR_RETURN(Staged staged, Stage(*graph, evaluator));
    return Ref<const Executable>(New<DeviceExecutable>(target_.value(), std::move(staged)));
  }
  bool built_in() const override { return true; }

 private:
  const std::optional<Target> target_;
};

}  // namespace

const Runtime& AnyDeviceRuntime() {
  static const Runtime& runtime = *new DeviceRuntime(std::nullopt);
  return runtime;
}

const Runtime& RuntimeOn(Device& device, const EvaluatorOptions& options) {
  static Mutex& mutex = *new Mutex;
  static auto& runtimes = *new std::map<std::pair<const Device*, bool>, DeviceRuntime>;
  const std::lock_guard lock(mutex);
  const Target target = {device, options.tensor_float_32};
  return runtimes.try_emplace({&device, target.tensor_float_32}, target).first->second;
}

size_t CountHostNodes(const Executable& executable) {
  return static_cast<const DeviceExecutable&>(executable).host_nodes();
}

}  // namespace ug::pjrt
