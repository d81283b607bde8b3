// What a shape rule sees. One rule serves tracing, where little may be known, and eager execution,
// where everything is: a kernel is never reached with operands that its rule has not accepted.

#ifndef UNIGRAD_CORE_CONTEXT_INFERENCE_H_
#define UNIGRAD_CORE_CONTEXT_INFERENCE_H_

#include <optional>

#include "core/context/op.h"

namespace ug {

struct InferredOutput {
  TensorSpec spec;
  TensorRef value;  // Where the rule itself knows the elements.
  bool partly = false;
};
using InferredOutputs = absl::InlinedVector<InferredOutput, 2, PoolAllocator<InferredOutput>>;

class Inference {
 public:
  Inference(const Op& op, Inputs inputs, InferredOutputs& outputs)
      : op_(op), inputs_(inputs), outputs_(outputs) {}

  const Op& op() const { return op_; }
  Inputs inputs() const { return inputs_; }
  int num_inputs() const { return static_cast<int>(inputs_.size()); }
  const TensorSpec& spec(int i) const { return inputs_[i]->spec(); }
  const Shape& shape(int i) const { return inputs_[i]->shape(); }
  DType dtype(int i) const { return inputs_[i]->dtype(); }
  // Input i's name in the record, for messages.
  const std::string& name(int i) const { return op_.def().InputFor(i, num_inputs()).name; }

  // Fails if input i is known to have another rank, or one outside the range.
  Status RequireRank(int i, int rank) const { return RequireRank(i, rank, rank); }
  Status RequireRank(int i, int least, int most) const;
  // Turns an axis in [-rank, rank) into one in [0, rank), or fails.
  StatusOr<int> Axis(int64_t axis, int rank) const;

  // The first element, or all elements, of integer input i, if they are known yet.
  std::optional<int64_t> Int(int i) const;
  std::optional<Dims> Ints(int i) const;
  // Integer vector i read as a shape, as far as it is known. Fails on a negative size.
  StatusOr<Shape> AsShape(int i) const;

  // Each declares the next output and returns OK, so that a rule can end with it.
  Status Output(DType dtype, Shape shape) { return Output({dtype, std::move(shape)}); }
  Status Output(TensorSpec spec) {
    outputs_.push_back({std::move(spec)});
    return OkStatus();
  }
  // The same for a shape that may be an error instead. As a template it takes no braced list.
  template <std::same_as<Shape> T>
  Status Output(DType dtype, StatusOr<T> shape) {
    return shape.ok() ? Output(dtype, *std::move(shape)) : shape.status();
  }
  Status OutputCopies(int64_t count, const TensorSpec& spec);
  // An output whose elements the rule knows. An op that always does so needs no kernel.
  Status OutputValue(TensorRef value);
  // An integer output that holds sizes, of which those that are kUnknown are not known yet.
  Status OutputSizes(DType dtype, const Shape& shape, DimSpan sizes);

  template <typename... Parts>
  Status Error(const Parts&... parts) const {
    return op_.Error(parts...);
  }

 private:
  const Op& op_;
  Inputs inputs_;
  InferredOutputs& outputs_;
};

// Checks the number and dtypes of the inputs and that the required attributes are set.
Status CheckSignature(const Op& op, Inputs inputs);

// How many outputs the op has on that many inputs. Fails if only a graph or function can tell.
StatusOr<int> NumOutputs(const Op& op, int num_inputs);

// CheckSignature, then the op's shape rule, then the limits on the outputs.
Status Infer(const Op& op, Inputs inputs, InferredOutputs& outputs);

// Common shape rules.
Status SameAsInput(Inference& s);
// The broadcast of all inputs' shapes.
StatusOr<Shape> BroadcastInputs(const Inference& s);

}  // namespace ug

#endif  // UNIGRAD_CORE_CONTEXT_INFERENCE_H_
