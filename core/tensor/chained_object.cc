#include "core/tensor/chained_object.h"

namespace ug {

void ChainedObject::Destroy() const {
  constexpr int kDeepest = 16;
  static constinit thread_local int depth = 0;
  static constinit thread_local const ChainedObject* waiting = nullptr;
  if (depth == kDeepest) {
    next_waiting_ = std::exchange(waiting, this);
    return;
  }
  ++depth;
  delete this;
  while (waiting != nullptr) delete std::exchange(waiting, waiting->next_waiting_);
  --depth;
}

}  // namespace ug
