// A place to begin a trace in, where no context has both the outer trace and the evaluator that it
// needs.

#ifndef UNIGRAD_CORE_FUNCTION_SURROUNDINGS_H_
#define UNIGRAD_CORE_FUNCTION_SURROUNDINGS_H_

#include "core/context/evaluator.h"

namespace ug {

class Surroundings final : public Context {
 public:
  // `trace` may be null, or have ended.
  Surroundings(const Trace* trace, Evaluator& evaluator) : trace_(trace), evaluator_(&evaluator) {}

  Status Execute(const Op& op, Inputs /*inputs*/, Outputs& /*outputs*/) override {
    return absl::InternalError(Message(op.type(), ": the surroundings of a trace run no op"));
  }
  const Trace* trace() const override { return trace_.get(); }
  Evaluator& evaluator() override { return *evaluator_; }

 private:
  const Ref<const Trace> trace_;
  const Ref<Evaluator> evaluator_;
};

}  // namespace ug

#endif  // UNIGRAD_CORE_FUNCTION_SURROUNDINGS_H_
