// A place to begin a trace in, where no context has both the outer trace and the host that it
// needs.

#ifndef UNIGRAD_CORE_FUNCTION_SURROUNDINGS_H_
#define UNIGRAD_CORE_FUNCTION_SURROUNDINGS_H_

#include "core/context/context.h"

namespace ug {

class Surroundings final : public Context {
 public:
  // `trace` may be null, or have ended.
  Surroundings(const Trace* trace, Context& host) : trace_(trace), host_(&host) {}

  Status Execute(const Op& op, Inputs /*inputs*/, Outputs& /*outputs*/) override {
    return absl::InternalError(Message(op.type(), ": the surroundings of a trace run no op"));
  }
  const Trace* trace() const override { return trace_.get(); }
  Context& host() override { return *host_; }

 private:
  const Ref<const Trace> trace_;
  const Ref<Context> host_;
};

}  // namespace ug

#endif  // UNIGRAD_CORE_FUNCTION_SURROUNDINGS_H_
