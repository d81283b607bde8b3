#include "core/context/batching.h"

#include <algorithm>

namespace ug {

Expr Batch::InFront(const Expr& sizes) const {
  Emitter& e = sizes.emitter();
  if (std::optional<Dims> known = sizes.Ints(); known && known_size() != kUnknown) {
    known->insert(known->begin(), known_size());
    return e.Ints(*known);
  }
  return Apply<"ConcatV2">({Apply<"Pack">({Expr(e, size)}), Cast(sizes, DType::kInt64), e.Int(0)});
}

TensorSpec Batch::SpecOf(const TensorSpec& example, Form form) const {
  if (form == Form::kShared || example.dtype == DType::kInvalid) return example;
  if (form == Form::kApart) return TensorSpec::ListOf(example);
  if (example.element) {
    return TensorSpec::ListOf(SpecOf(example.element->value, form), example.length);
  }
  if (example.dtype == DType::kVariant || !example.shape.ranked()) return example;
  Dims dims = example.shape.dims();
  dims.insert(dims.begin(), known_size());
  return {example.dtype, std::move(dims)};
}

bool Batching::IsPlain() const {
  const auto plain = [](const TensorSpec& spec) {
    return spec.is_static() && spec.shape.size() > 0;
  };
  return std::ranges::all_of(operands_, plain, &Batched::example) &&
         std::ranges::all_of(inferred_, plain, &InferredOutput::spec);
}

Expr Batching::Sizes(int i) {
  if (shape(i).known()) return Ints(shape(i).dims());
  return batched(i) ? Slice(ShapeOf(input(i)), Ints({1}), Ints({-1})) : ShapeOf(input(i));
}

Expr Batching::Aligned(int i, int rank) {
  Expr x = input(i);
  for (int axes = this->rank(i); batched(i) && axes < rank; ++axes) x = ExpandDims(x, Int(1));
  return x;
}

void Batching::Output(Expr value, Form form) {
  if (!ok()) return;
  TensorSpec example = inferred_[results_.size()].spec;
  results_.push_back({std::move(value).ref(), form, std::move(example)});
}

void Batching::Run(const Op& op, const std::vector<Expr>& inputs, Form form) {
  for (Expr& output : ApplyN(op, OperandsOf(inputs), static_cast<int>(inferred_.size()))) {
    Output(std::move(output), form);
  }
}

}  // namespace ug
