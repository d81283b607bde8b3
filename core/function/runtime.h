// What compiles and runs graphs: the CPU's compiler, or a plug-in.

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
};

// Never destroyed. A graph reaches it through Specialize, the shared passes, and then its own.
class Runtime {
 public:
  virtual ~Runtime() = default;

  // Whether it takes a composite as it is.
  virtual StatusOr<bool> Keeps(const Op& op, Inputs inputs) const = 0;
  virtual absl::Span<const Pass> passes() const { return {}; }
  virtual StatusOr<Ref<const Executable>> Compile(GraphRef graph) const = 0;

  // Whether it runs the evaluator's own kernels on the evaluator's memory. It can then prepare a
  // captured tensor like a constant without a copy, and a graph that it cannot compile is replayed.
  virtual bool shares_kernels() const { return false; }
};

}  // namespace ug

#endif  // UNIGRAD_CORE_FUNCTION_RUNTIME_H_
