#include "core/context/context.h"

namespace ug {
namespace {

class DevicePlacement final : public Wrapper {
 public:
  DevicePlacement(Context& parent, int device) : Wrapper(parent), device_(device) {}

  Status Execute(const Op& op, Inputs inputs, Outputs& outputs) override {
    if (op.device() != kAnyDevice) return parent().Execute(op, inputs, outputs);
    Op placed = op;
    placed.set_device(device_);
    return parent().Execute(placed, inputs, outputs);
  }

 private:
  const int device_;
};

class NameScope final : public Wrapper {
 public:
  NameScope(Context& parent, std::string scope)
      : Wrapper(parent), prefix_(std::move(scope) + "/") {}

  Status Execute(const Op& op, Inputs inputs, Outputs& outputs) override {
    Op named = op;
    named.set_name(prefix_ + std::string(op.name()));
    return parent().Execute(named, inputs, outputs);
  }

 private:
  const std::string prefix_;
};

}  // namespace

Ref<Context> WithDevice(Context& parent, int device) {
  if (device == kAnyDevice) return Ref<Context>(&parent);
  return New<DevicePlacement>(parent, device);
}

Ref<Context> WithNameScope(Context& parent, std::string scope) {
  if (parent.trace() == nullptr) return Ref<Context>(&parent);
  return New<NameScope>(parent, std::move(scope));
}

Status EscapedTensor(const std::string& user, const Tensor& tensor) {
  return InvalidArgument(user, ": a traced tensor (", tensor.spec(), " of '", tensor.trace()->name,
                         "') is used outside its trace");
}

}  // namespace ug
