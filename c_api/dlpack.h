// The memory layout of DLPack 1.x, with the codes that the library knows. Distributions still ship
// 0.x, which has no versioned tensors.

#ifndef UNIGRAD_C_API_DLPACK_H_
#define UNIGRAD_C_API_DLPACK_H_

#include <cstdint>

struct DLManagedTensorVersioned {
  static constexpr uint32_t kMajor = 1;
  static constexpr uint64_t kReadOnly = 1;
  enum Device : int32_t { kCpu = 1, kCuda = 2, kPinnedByCuda = 3, kPinnedByRocm = 11 };
  enum Code : uint8_t {
    kInt = 0,
    kUnsigned = 1,
    kFloat = 2,
    kBrainFloat = 4,
    kComplex = 5,
    kBool = 6
  };

  // Every major version begins with these.
  uint32_t major = kMajor;
  uint32_t minor = 0;
  void* manager = nullptr;
  void (*deleter)(DLManagedTensorVersioned*) = nullptr;
  uint64_t flags = 0;

  void* data = nullptr;
  Device device = kCpu;
  int32_t device_id = 0;
  int32_t rank = 0;
  Code code = kFloat;
  uint8_t bits = 0;
  uint16_t lanes = 1;
  const int64_t* dims = nullptr;
  const int64_t* strides = nullptr;  // In elements. Null, before 1.2, for dense and row-major.
  uint64_t byte_offset = 0;
};

#endif  // UNIGRAD_C_API_DLPACK_H_
