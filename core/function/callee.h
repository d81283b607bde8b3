// A finished graph, and who runs it: the context that it is called in, or a plug-in's runtime.

#ifndef UNIGRAD_CORE_FUNCTION_CALLEE_H_
#define UNIGRAD_CORE_FUNCTION_CALLEE_H_

#include <vector>

#include "core/context/context.h"
#include "core/function/recent.h"
#include "core/graph/graph.h"

namespace ug {

// What a runtime has made of a graph, for one signature. Any thread may run it.
class Program : public Object {
 public:
  virtual Status Run(Context& host, Inputs inputs, Outputs& outputs) const = 0;
  // The graph that the runtime was handed.
  virtual const Graph& graph() const = 0;
};

// Runs graphs in place of the built-in executor.
class Runtime {
 public:
  virtual ~Runtime() = default;

  // False if `host` is set to run graphs op by op.
  virtual bool Serves(Context& host) const = 0;
  virtual StatusOr<Ref<const Program>> Compile(Context& host, const Graph& graph,
                                               absl::Span<const TensorSpec> signature) const = 0;
};

// Safe to share between threads.
class GraphCallee final : public Object {
 public:
  // A graph split for a tape that tracks some of its inputs. The gradient of a call derives from
  // it.
  struct Split : Object {
    std::vector<bool> tracked;
  };

  static constexpr int kMaxVariants = 32;

  // `runtime` may be null, and must never be destroyed.
  GraphCallee(Ref<const Graph> graph, const Runtime* runtime);

  const Ref<const Graph>& graph() const { return graph_; }
  const Runtime* runtime() const { return runtime_; }
  Recent<Split, kMaxVariants>& splits() const { return splits_; }

  // Whether a call in `context` goes to the runtime. A trace inlines the graph.
  bool DelegatesIn(Context& context) const;
  // `inputs` has a tensor for each parameter.
  Status Call(Context& context, Inputs inputs, Outputs& outputs) const;
  // The runtime's program for these inputs.
  StatusOr<Ref<const Program>> ProgramFor(Context& host, Inputs inputs) const;

 private:
  struct Compiled final : Object {
    std::vector<TensorSpec> signature;
    Ref<const Program> program;
  };

  const Ref<const Graph> graph_;
  const Runtime* const runtime_;
  const Op call_;
  mutable Recent<Compiled, kMaxVariants> programs_;
  mutable Recent<Split, kMaxVariants> splits_;
};

}  // namespace ug

#endif  // UNIGRAD_CORE_FUNCTION_CALLEE_H_
