// The one interface that every op goes through.

#ifndef UNIGRAD_CORE_CONTEXT_CONTEXT_H_
#define UNIGRAD_CORE_CONTEXT_CONTEXT_H_

#include <string>

#include "core/context/op.h"

namespace ug {

// An eager context runs a kernel, a tracing context appends a node, and the others wrap a parent
// and forward to it. Always on the heap, since a child or a C handle may outlive its creator.
class Context : public Object {
 public:
  // Fills `outputs`, which arrives empty, with tensors of fresh identity.
  virtual Status Execute(const Op& op, Inputs inputs, Outputs& outputs) = 0;

  // The trace that ops end up in; null if they run at once.
  virtual const Trace* trace() const = 0;
  // The context at the root, or the one that a trace computes its known values with.
  virtual Evaluator& evaluator() = 0;
};

// A context that forwards to its parent.
class Wrapper : public Context {
 public:
  explicit Wrapper(Context& parent) : parent_(&parent) {}

  Context& parent() const { return *parent_; }
  const Trace* trace() const final { return parent_->trace(); }
  Evaluator& evaluator() final { return parent_->evaluator(); }

 private:
  const Ref<Context> parent_;
};

// Puts the ops that have no device yet on `device`. The innermost placement wins.
Ref<Context> WithDevice(Context& parent, int device);

// Puts `scope` and a slash in front of the names of the nodes made through it.
Ref<Context> WithNameScope(Context& parent, std::string scope);

// The error for a traced tensor that reached `user`, an op or function, outside its trace.
Status EscapedTensor(const std::string& user, const Tensor& tensor);

}  // namespace ug

#endif  // UNIGRAD_CORE_CONTEXT_CONTEXT_H_
