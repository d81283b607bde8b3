// What compiles and runs graphs: the CPU's compiler, a PJRT device, or a plug-in's tracer.

#ifndef UNIGRAD_CORE_FUNCTION_RUNTIME_H_
#define UNIGRAD_CORE_FUNCTION_RUNTIME_H_

#include <string>

#include "core/passes/passes.h"

namespace ug {

// What a runtime has made of a graph, for one signature. Any thread may run it.
class Executable : public Object {
 public:
  // `arguments` are concrete, on any device, and may be donated. The results have fresh identities.
  virtual Status Run(Evaluator& evaluator, Inputs arguments, Outputs& results) const = 0;
  // For UG_DescribePlan.
  virtual std::string Describe() const = 0;

 protected:
  // For results that may be arguments or constants, or may repeat.
  static void GiveFreshIdentities(Outputs& results) {
    for (TensorRef& result : results) {
      if (result && (!result->unique() || result->literal() ||
                     result->identity().load(std::memory_order_relaxed) != 0)) {
        result = result->Alias();
      }
    }
  }
};

// Never destroyed. A graph reaches it through Specialize, the shared passes, and then its own.
class Runtime {
 public:
  virtual ~Runtime() = default;

  // Whether it takes a composite as it is.
  virtual StatusOr<bool> Keeps(const Op& op, Inputs inputs) const = 0;
  virtual absl::Span<const Pass> passes() const { return {}; }
  virtual StatusOr<Ref<const Executable>> Compile(GraphRef graph, Evaluator& evaluator) const = 0;

  // Whether it is the library's own, which no user can tell from the kernels. It gets a captured
  // tensor as a constant that shares the elements, and a graph that it cannot compile is replayed.
  virtual bool built_in() const { return false; }
};

}  // namespace ug

#endif  // UNIGRAD_CORE_FUNCTION_RUNTIME_H_
