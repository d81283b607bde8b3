#include "backends/pjrt/device_list.h"

#include <stdexcept>

namespace ug::pjrt {
namespace {

// `buffers` are on the host, and hold `form` for each list that is around it. This is number
// `place`.
Ref<TensorList> ListAt(const hlo::Item& form, absl::Span<const TensorRef> buffers, int64_t place) {
  Ref<TensorList> list = New<TensorList>(form.list->dtype, form.list->shape);
  list->Resize(buffers[0]->IntAt(place));
  if (form.rows.empty()) return list;
  const hlo::Item& rows = form.rows[0];
  const Shape shape(DimSpan(rows.value.dims).subspan(form.value.rank() + 1));
  for (int64_t i = 0; i < list->size(); ++i) {
    const int64_t row = place * form.list->capacity + i;
    list->Set(i, rows.list ? ListStorage::ToTensor(ListAt(rows, buffers.subspan(1), row),
                                                   {DType::kVariant})
                           : buffers[1]->Alias(shape, row * shape.size()));
  }
  return list;
}

}  // namespace

const TensorList& DeviceList::Read() const {
  {
    const std::lock_guard lock(mutex_);
    if (read_) return *read_;
  }
  Outputs copies = buffers_;
  for (TensorRef& copy : copies) {
    if (const Status status = BringToHost(copy); !status.ok()) {
      throw std::runtime_error(std::string(status.message()));
    }
  }
  const Ref<TensorList> list = ListAt(form_, copies, 0);
  const std::lock_guard lock(mutex_);
  if (!read_) read_ = list;
  return *read_;
}

}  // namespace ug::pjrt
