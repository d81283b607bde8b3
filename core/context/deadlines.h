// What a host with deadlines offers to work that has to outlast them.

#ifndef UNIGRAD_CORE_CONTEXT_DEADLINES_H_
#define UNIGRAD_CORE_CONTEXT_DEADLINES_H_

#include "core/context/context.h"

namespace ug {

class HasDeadlines {
 public:
  // The same host, which a cancellation or a failed poll still stops, but no deadline.
  virtual Ref<Context> WithoutDeadlines() = 0;

 protected:
  ~HasDeadlines() = default;
};

inline Ref<Context> HostWithoutDeadlines(Context& context) {
  auto* const host = dynamic_cast<HasDeadlines*>(&context.host());
  return host != nullptr ? host->WithoutDeadlines() : Ref<Context>(&context.host());
}

}  // namespace ug

#endif  // UNIGRAD_CORE_CONTEXT_DEADLINES_H_
