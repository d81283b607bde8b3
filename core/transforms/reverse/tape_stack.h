// The tapes and forward modes that see the ops of a context.

#ifndef UNIGRAD_CORE_TRANSFORMS_REVERSE_TAPE_STACK_H_
#define UNIGRAD_CORE_TRANSFORMS_REVERSE_TAPE_STACK_H_

#include <algorithm>
#include <vector>

#include "core/transforms/tracker.h"

namespace ug {

// The context keeps them alive.
class TapeStack {
 public:
  explicit TapeStack(Context& context) {
    for (Context* at = &context; auto* wrapper = dynamic_cast<Wrapper*>(at);
         at = &wrapper->parent()) {
      if (auto* tape = dynamic_cast<Tracker*>(wrapper)) tapes_.push_back(tape);
    }
  }

  bool empty() const { return tapes_.empty(); }
  Tracker& innermost() const { return *tapes_.front(); }
  bool Contains(const Tracker& tape) const { return std::ranges::count(tapes_, &tape) > 0; }
  // Whether any of them does.
  bool Tracks(const Tensor& tensor) const {
    return std::ranges::any_of(tapes_, [&](const Tracker* tape) { return tape->Tracks(tensor); });
  }

 private:
  std::vector<Tracker*> tapes_;
};

}  // namespace ug

#endif  // UNIGRAD_CORE_TRANSFORMS_REVERSE_TAPE_STACK_H_
