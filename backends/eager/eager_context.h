// The context that runs each op at once, on the CPU kernels or where its inputs are, and hands
// graphs to their runtimes.

#ifndef UNIGRAD_BACKENDS_EAGER_EAGER_CONTEXT_H_
#define UNIGRAD_BACKENDS_EAGER_EAGER_CONTEXT_H_

#include "backends/eager/device_threads.h"
#include "core/context/evaluator.h"

namespace ug {

class KernelTable;

class EagerContext final : public Evaluator {
 public:
  explicit EagerContext(const EvaluatorOptions& options);
  EagerContext(EagerContext& base, RunControl control);

  Status Execute(const Op& op, Inputs inputs, Outputs& outputs) override;
  Ref<Evaluator> With(RunControl control) override;

  DeviceThreads& devices() const { return devices_->value; }
  // Fails, in the name of `user`, unless the context has that device.
  Status RequireDevice(const std::string& user, int device) const;

 private:
  struct Devices final : Object {
    DeviceThreads value;
  };

  // For an op that is placed on a plug-in's device, or has an input that is not on the host.
  Status ExecuteAway(const Op& op, Inputs inputs, Outputs& outputs);
  Status ExecutePlaced(const Op& op, Inputs inputs, Outputs& outputs);
  Status DispatchTimed(const Op& op, Inputs inputs, Outputs& outputs);
  Status Dispatch(const Op& op, Inputs inputs, Outputs& outputs);

  const KernelTable& kernels_;
  const Ref<Devices> devices_;
};

}  // namespace ug

#endif  // UNIGRAD_BACKENDS_EAGER_EAGER_CONTEXT_H_
