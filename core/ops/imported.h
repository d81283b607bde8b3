// The attributes of the internal ops that only imported graphs hold.

#ifndef UNIGRAD_CORE_OPS_IMPORTED_H_
#define UNIGRAD_CORE_OPS_IMPORTED_H_

#include <atomic>
#include <cstdint>

#include "core/tensor/ref.h"

namespace ug {

// What a stateful random op of TensorFlow's keeps. `_NextSeed` gives (key, 0), then (key, 1), ...
struct SeedStream final : Object {
  explicit SeedStream(int64_t stream_key) : key(stream_key) {}

  const int64_t key;
  mutable std::atomic<int64_t> position = 0;
};

}  // namespace ug

#endif  // UNIGRAD_CORE_OPS_IMPORTED_H_
