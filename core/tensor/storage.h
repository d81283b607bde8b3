// What holds the elements of tensors: host memory, or a buffer on a device.

#ifndef UNIGRAD_CORE_TENSOR_STORAGE_H_
#define UNIGRAD_CORE_TENSOR_STORAGE_H_

#include <cstddef>
#include <string>

#include "core/base/status.h"
#include "core/tensor/ref.h"

namespace ug {

class Storage : public Object {
 public:
  // Where the elements are: "host", or a name such as "/gpu:0".
  virtual std::string device() const { return "host"; }
  // Whether an op may update the elements in place once nothing else holds them.
  bool writable() const { return writable_; }

  // For a storage on a device: the address of a copy in host memory that lasts as long as it does.
  virtual StatusOr<const std::byte*> Fetch() const;

 protected:
  explicit Storage(bool writable) : writable_(writable) {}

 private:
  const bool writable_;
};

// Host memory that is not ours to change, and lasts as long as `Owner` does.
template <typename Owner>
class ForeignMemory final : public Storage {
 public:
  explicit ForeignMemory(Owner owner) : Storage(false), owner_(std::move(owner)) {}

 private:
  const Owner owner_;
};

// Bytes that the host cannot address. A runtime derives its buffers from it.
class DeviceBuffer : public Storage {
 public:
  std::string device() const override = 0;
  // Copies them at the first call only. Any thread may call it.
  StatusOr<const std::byte*> Fetch() const final;

 protected:
  // It is `writable` if its runtime may hand it to a program as a result's memory.
  DeviceBuffer(size_t bytes, bool writable) : Storage(writable), bytes_(bytes) {}
  ~DeviceBuffer() override;

  size_t bytes() const { return bytes_; }
  virtual Status CopyToHost(std::byte* destination) const = 0;

 private:
  const size_t bytes_;
  mutable std::atomic<const Block*> copy_ = nullptr;
};

}  // namespace ug

#endif  // UNIGRAD_CORE_TENSOR_STORAGE_H_
