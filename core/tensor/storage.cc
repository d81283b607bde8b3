#include "core/tensor/storage.h"

#include <algorithm>
#include <memory>

namespace ug {

StatusOr<const std::byte*> Storage::Fetch() const {
  return absl::InternalError("host memory has nothing to fetch");
}

DeviceBuffer::~DeviceBuffer() { delete copy_.load(); }

// Threads that race each make a copy, so that none waits for a device under a lock.
StatusOr<const std::byte*> DeviceBuffer::Fetch() const {
  const Block* copy = copy_.load(std::memory_order_acquire);
  if (copy == nullptr) {
    auto fresh = std::make_unique<Block>(std::max<size_t>(bytes_, 1));  // Never null.
    if (const Status status = CopyToHost(static_cast<std::byte*>(fresh->data())); !status.ok()) {
      return Status(status.code(),
                    Message("reading a tensor on ", device(), ": ", status.message()));
    }
    if (copy_.compare_exchange_strong(copy, fresh.get())) copy = fresh.release();
  }
  return static_cast<const std::byte*>(copy->data());
}

}  // namespace ug
