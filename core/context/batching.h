// What a batching rule sees: one op that is written for one example, and operands that hold many.

#ifndef UNIGRAD_CORE_CONTEXT_BATCHING_H_
#define UNIGRAD_CORE_CONTEXT_BATCHING_H_

#include <vector>

#include "core/context/algebra.h"
#include "core/context/inference.h"

namespace ug {

// How a tensor holds the examples of a batch. Each form can express those before it.
enum class Form {
  kShared,   // All examples have this value.
  kStacked,  // Along a new first axis. A list has its elements stacked.
  kApart,    // As a list of the examples, which may then differ in shape or length.
};

struct Batched {
  bool shared() const { return form == Form::kShared; }

  TensorRef tensor;
  Form form = Form::kShared;
  TensorSpec example;
  bool basis = false;  // Example i is all zeros, but for a one as element i.
  bool empty = false;  // A shared list that is known to have no elements.
  // If present, the examples are lists that are apart but *pooled*. `tensor` has the elements of
  // all as its rows, and this has for each example its first row and its length. From one element
  // of a list to the next there are as many rows as examples.
  TensorRef places;
};

inline Batched SharedValue(TensorRef tensor) {
  TensorSpec spec = tensor ? tensor->spec() : TensorSpec();
  return {std::move(tensor), Form::kShared, std::move(spec)};
}

struct Batch {
  // The size in front of a vector of sizes, as int64.
  Expr InFront(const Expr& sizes) const;
  // What holds examples of the spec in that form.
  TensorSpec SpecOf(const TensorSpec& example, Form form) const;
  int64_t known_size() const { return size->value() ? size->value()->IntAt(0) : kUnknown; }

  TensorRef size;  // An int64 scalar.
  // Whether a stateful op runs for each example even if its operands are shared.
  bool repeats_effects = false;
};

// Unless the op holds a graph, every operand is of known rank, and shared or stacked.
class Batching : public Emitter {
 public:
  const Op& op() const { return per_example_.op(); }
  const Batch& batch() const { return batch_; }
  Expr size() { return {*this, batch_.size.get()}; }
  int num_inputs() const { return static_cast<int>(operands_.size()); }
  absl::Span<const Batched> operands() const { return operands_; }
  bool batched(int i) const { return !operands_[i].shared(); }

  // What is known of one example's operands and outputs.
  Inputs examples() const { return per_example_.inputs(); }
  const Shape& shape(int i) const { return operands_[i].example.shape; }
  int rank(int i) const { return shape(i).rank(); }
  const InferredOutputs& inferred() const { return inferred_; }
  const Shape& output_shape(int k = 0) const { return inferred_[k].spec.shape; }
  // Whether all those are dense, of known shapes and not empty.
  bool IsPlain() const;
  // The shape of one example of input i, as a vector.
  Expr Sizes(int i);

  // Input i in the form that it has.
  Expr input(int i = 0) { return {*this, operands_[i].tensor.get()}; }
  // The same, repeated for each example if it is shared.
  virtual Expr Stacked(int i) = 0;
  // The same as input(i), with the axes of size 1 that let it broadcast against examples of `rank`.
  Expr Aligned(int i, int rank);

  // A rule does one of the following. It declares each output, ...
  void Output(Expr value, Form form = Form::kStacked);
  std::vector<Batched>& results() { return results_; }
  // ... or has all those of an op count as stacked, ...
  void Run(const Op& op, const std::vector<Expr>& inputs, Form form = Form::kStacked);
  // ... or writes other ops for one example, which are batched in their turn, ...
  Expansion& Rewrite() {
    rewritten_ = true;
    return per_example_;
  }
  // ... or leaves the op to a loop over the examples.
  void Decline() { declined_ = true; }

 protected:
  Batching(Context& context, const Batch& batch, Expansion& per_example,
           absl::Span<const Batched> operands, const InferredOutputs& inferred)
      : Emitter(context),
        batch_(batch),
        per_example_(per_example),
        operands_(operands),
        inferred_(inferred) {}

  bool rewritten() const { return rewritten_; }
  bool declined() const { return declined_; }

 private:
  const Batch& batch_;
  Expansion& per_example_;
  const absl::Span<const Batched> operands_;
  const InferredOutputs& inferred_;
  std::vector<Batched> results_;
  bool rewritten_ = false;
  bool declined_ = false;
};

}  // namespace ug

#endif  // UNIGRAD_CORE_CONTEXT_BATCHING_H_
