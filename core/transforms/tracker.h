// What reverse and forward mode have in common: they follow the tensors that depend on a source.

#ifndef UNIGRAD_CORE_TRANSFORMS_TRACKER_H_
#define UNIGRAD_CORE_TRANSFORMS_TRACKER_H_

#include <atomic>
#include <cstdint>

#include "core/context/context.h"

namespace ug {

// The first of `count` numbers that no tensor has had as its identity.
inline uint64_t ReserveIdentities(uint64_t count) {
  static constinit std::atomic<uint64_t> next = 1;
  return next.fetch_add(count, std::memory_order_relaxed);
}

// Every tensor that it tracks has an identity.
class Tracker : public Wrapper {
 public:
  using Wrapper::Wrapper;

  // Whether the tensor is a source or depends differentiably on one.
  virtual bool Tracks(const Tensor& tensor) const = 0;

  // Whether it would differentiate `op` on `inputs`.
  virtual bool Records(const Op& op, Inputs inputs) const = 0;
};

// Whether a tracked tensor is among the inputs that the op is differentiable by.
template <typename T>
bool TracksAnInput(const T& tracker, const Op& op, Inputs inputs) {
  const OpDef& def = op.def();
  if (def.not_differentiable) return false;
  const int count = static_cast<int>(inputs.size());
  // With a wrong count the parent reports the error.
  if (def.list_input < 0 ? count != def.inputs.size() : count + 1 < def.inputs.size()) return false;
  for (int i = 0; i < count; ++i) {
    if (tracker.Tracks(*inputs[i]) && def.InputFor(i, count).differentiable) return true;
  }
  return false;
}

}  // namespace ug

#endif  // UNIGRAD_CORE_TRANSFORMS_TRACKER_H_
