// A list that a program has left on a device, as a forward pass does for its backward pass.

#ifndef UNIGRAD_BACKENDS_PJRT_DEVICE_LIST_H_
#define UNIGRAD_BACKENDS_PJRT_DEVICE_LIST_H_

#include "backends/stablehlo/item.h"
#include "core/platform/fork.h"
#include "core/tensor/list.h"

namespace ug::pjrt {

class DeviceList final : public ListStorage {
 public:
  // There is a buffer for each value of the form.
  DeviceList(hlo::Item form, Outputs buffers)
      : ListStorage(false), form_(std::move(form)), buffers_(std::move(buffers)) {}

  // Null for any other list.
  static const DeviceList* Of(const Tensor& list) {
    return dynamic_cast<const DeviceList*>(list.storage());
  }

  const hlo::Item& form() const { return form_; }
  const Outputs& buffers() const { return buffers_; }

  // Brings it to the host at the first call, and throws if that fails.
  const TensorList& Read() const override;

 private:
  const hlo::Item form_;
  const Outputs buffers_;
  mutable Mutex mutex_;
  mutable Ref<TensorList> read_;
};

}  // namespace ug::pjrt

#endif  // UNIGRAD_BACKENDS_PJRT_DEVICE_LIST_H_
