// Tensors as C++ expressions, so that gradient rules and composites read like mathematics.
//
// An Emitter holds a context and the first error. After an error nothing more is executed and
// every result is a harmless placeholder, so a rule needs no checks of its own.

#ifndef UNIGRAD_CORE_CONTEXT_EXPR_H_
#define UNIGRAD_CORE_CONTEXT_EXPR_H_

#include <initializer_list>
#include <optional>
#include <vector>

#include "core/context/evaluator.h"
#include "core/context/registry.h"

namespace ug {

class Emitter;

class Expr {
 public:
  Expr() = default;  // Absent: a gradient that is zero without being computed.
  Expr(Emitter& emitter, TensorRef tensor)
      : emitter_(&emitter), tensor_(tensor.get()), owner_(std::move(tensor)) {}
  // Borrows a tensor that outlives the expression.
  Expr(Emitter& emitter, Tensor* tensor) : emitter_(&emitter), tensor_(tensor) {}

  explicit operator bool() const { return tensor_ != nullptr; }
  Emitter& emitter() const { return *emitter_; }
  Tensor* tensor() const { return tensor_; }
  TensorRef ref() const& { return TensorRef(tensor_); }
  TensorRef ref() && { return owner_ ? std::move(owner_) : TensorRef(tensor_); }

  // What is known now. Sizes and the rank may be kUnknown in a trace.
  const TensorSpec& spec() const { return tensor_->spec(); }
  DType dtype() const { return tensor_->dtype(); }
  const Shape& shape() const { return tensor_->shape(); }
  int rank() const { return tensor_->rank(); }
  // The elements of an integer tensor, if they are known now.
  std::optional<Dims> Ints() const;

 private:
  friend struct Operand;

  Emitter* emitter_ = nullptr;
  Tensor* tensor_ = nullptr;
  TensorRef owner_;
};

// An input of an op, borrowed until the end of the statement. A temporary or moved expression is
// donated, which lets an update such as TensorScatterAdd work in place.
struct Operand {
  Operand(const Expr& expr) : emitter(expr.emitter_), tensor(expr.tensor_) {}
  Operand(Expr&& expr)
      : emitter(expr.emitter_), tensor(expr.tensor_), donate(static_cast<bool>(expr.owner_)) {}

  Emitter* emitter;
  Tensor* tensor;
  bool donate = false;
};
using Operands = std::initializer_list<Operand>;

class Emitter {
 public:
  explicit Emitter(Context& context) : context_(&context) {}
  Emitter(const Emitter&) = delete;
  Emitter& operator=(const Emitter&) = delete;
  virtual ~Emitter() = default;

  Context& context() const { return *context_; }
  bool ok() const { return status_.ok(); }
  const Status& status() const { return status_; }
  // Keeps the first error, and returns the placeholder so that a rule can return it in turn.
  Expr Fail(const Status& error);
  // Whether `status` is OK; otherwise fails with it.
  bool Check(const Status& status);

  // The op's first output.
  Expr Apply(const Op& op, absl::Span<const Operand> inputs);
  // Its first `count` outputs.
  std::vector<Expr> ApplyN(const Op& op, absl::Span<const Operand> inputs, int count);

  // See the function Chain, in algebra.h.
  virtual Expr Chain(const Expr& upstream, const Expr& slope);

  // Literals. Sizes, axes and indices are int64 unless a dtype is given.
  Expr Scalar(double value, DType dtype) { return {*this, Tensor::Literal(dtype, value)}; }
  Expr Int(int64_t value, DType dtype = DType::kInt64);
  Expr Ints(DimSpan values, DType dtype = DType::kInt64);
  Expr Ints(DimSpan values, const Shape& shape, DType dtype = DType::kInt64);

 private:
  bool Run(const Op& op, absl::Span<const Operand> inputs, Outputs& outputs);

  Context* context_;
  Status status_;
};

inline std::vector<Operand> OperandsOf(absl::Span<const Expr> exprs) {
  return {exprs.begin(), exprs.end()};
}

// Apply<"MatMul">({a, b}, {{"transpose_a", true}}). The first input must be present.
template <OpName name>
Expr Apply(Operands inputs, NamedAttrs attrs = {}) {
  return inputs.begin()->emitter->Apply(Op(Def<name>(), attrs), inputs);
}

template <OpName name>
Expr Apply(const std::vector<Expr>& inputs, NamedAttrs attrs = {}) {
  return inputs.front().emitter().Apply(Op(Def<name>(), attrs), OperandsOf(inputs));
}

template <OpName name>
std::vector<Expr> ApplyN(int count, Operands inputs, NamedAttrs attrs = {}) {
  return inputs.begin()->emitter->ApplyN(Op(Def<name>(), attrs), inputs, count);
}

// Names an op with no attributes as a function: `constexpr Callable<"Exp"> Exp;`.
template <OpName name>
struct Callable {
  template <typename... Exprs>
  Expr operator()(Exprs&&... inputs) const {
    return Apply<name>(Operands{std::forward<Exprs>(inputs)...});
  }
};

// What a composite sees.
class Expansion : public Emitter {
 public:
  Expansion(Context& context, const Op& op, Inputs inputs, Outputs& outputs)
      : Emitter(context), op_(op), inputs_(inputs), outputs_(outputs) {}

  const Op& op() const { return op_; }
  int num_inputs() const { return static_cast<int>(inputs_.size()); }
  Expr input(int i) { return {*this, inputs_[i]}; }
  Inputs inputs() const { return inputs_; }
  // Declares the next output, which may be an input or repeat another output.
  void Output(Expr value) { outputs_.push_back(std::move(value).ref()); }
  Outputs& outputs() { return outputs_; }

  template <typename... Parts>
  Expr Error(const Parts&... parts) {
    return Fail(op_.Error(parts...));
  }

 private:
  const Op& op_;
  Inputs inputs_;
  Outputs& outputs_;
};

// Checks the operands of a composite and executes, in `context`, the ops that it stands for.
Status Expand(Context& context, const Op& op, Inputs inputs, Outputs& outputs);

// Replaces `tensor` with a fresh identity that tapes connect to it.
Status Refresh(Context& context, TensorRef& tensor);

}  // namespace ug

#endif  // UNIGRAD_CORE_CONTEXT_EXPR_H_
