// The attributes of the internal ops that imports and exports need.

#ifndef UNIGRAD_CORE_GRAPH_OPS_IMPORTED_H_
#define UNIGRAD_CORE_GRAPH_OPS_IMPORTED_H_

#include <atomic>
#include <cstdint>
#include <functional>
#include <string>

#include "core/tensor/ref.h"

namespace ug {

class Backward;

// What a stateful random op of TensorFlow's keeps. `_NextSeed` gives (key, 0), then (key, 1), ...
struct SeedStream final : Object {
  explicit SeedStream(int64_t stream_key) : key(stream_key) {}

  const int64_t key;
  mutable std::atomic<int64_t> position = 0;
};

// The attribute "override" of a `_WithGradient`, in a Box. That op's inputs are a node's results
// and then the tensors that `rule` gives gradients to, from the upstream gradients of the results.
struct GradientOverride {
  std::string name;
  int num_results = 0;
  std::function<void(Backward&)> rule;
};

}  // namespace ug

#endif  // UNIGRAD_CORE_GRAPH_OPS_IMPORTED_H_
