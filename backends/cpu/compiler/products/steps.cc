#include "backends/cpu/compiler/products/steps.h"

#include <algorithm>

#include "backends/cpu/routines/gemm.h"
#include "core/context/evaluator.h"

namespace ug {
namespace {

using enum Product::Role;

template <typename T>
class TypedProductStep final : public ProductStep {
 public:
  TypedProductStep(Product product, const TensorSpec& result, const std::string& name, bool packed)
      : product_(std::move(product)), packed_(packed) {
    description = name;
    outputs = {result};
    const auto in_step = [](const Product::ProductAxis& axis) {
      return axis.strides[kAddend] == axis.strides[kResult];
    };
    if (product_.has[kAddend] && std::ranges::all_of(product_.axes, in_step)) may_overwrite = {2};
    Prepare();
  }

  Status Run(Evaluator& evaluator, Sources inputs, Targets results) const override {
    const auto next = [&](Product::Role role) {
      return product_.has[role] ? static_cast<const T*>(*inputs++) + product_.offsets[role]
                                : nullptr;
    };
    cpu::Gemm<T> gemm = gemm_;
    gemm.a.data = next(kLeft);
    (packed_ ? gemm.packed_b : gemm.b.data) = next(kRight);
    gemm.c.addend = next(kAddend);
    gemm.c.bias = next(kBias);
    gemm.c.mask = next(kMask);
    gemm.c.data = static_cast<T*>(results[0]);
    cpu::RunGemm(evaluator.pool(), gemm, batch_);
    return OkStatus();
  }

  const Product& product() const override { return product_; }

  bool PackingPays() const override {
    int64_t rows = gemm_.m;
    for (const cpu::GemmAxis& axis : batch_) rows *= axis.size;
    return !product_.VariesInBatch(kRight) && cpu::PackingPays<T>(rows, gemm_.n, gemm_.k);
  }

  Ref<const Step> Packer() const override {
    const auto pack = [gemm = gemm_, offset = product_.offsets[kRight]](Evaluator& /*evaluator*/,
                                                                        Sources in, Targets out) {
      cpu::MatrixView<T> b = gemm.b;
      b.data = static_cast<const T*>(in[0]) + offset;
      cpu::Pack(b, gemm.k, gemm.n, static_cast<T*>(out[0]));
      return OkStatus();
    };
    return NewStep("Pack", {{kDTypeOf<T>, {cpu::PackedSize<T>(gemm_.k, gemm_.n)}}}, pack);
  }

  Ref<const Step> OnPacked() const override {
    Product product = product_;
    product.offsets[kRight] = 0;
    return New<TypedProductStep>(std::move(product), outputs[0], "Packed" + description, true);
  }

  std::array<int64_t, 5> PackerKey() const override {
    return {product_.offsets[kRight], gemm_.k, gemm_.n, gemm_.b.row_stride, gemm_.b.column_stride};
  }

 private:
  void Prepare() {
    for (auto axis = product_.axes.begin(); axis < product_.axes.end() - 3; ++axis) {
      const auto& step = axis->strides;
      batch_.push_back(
          {axis->size, step[kLeft], step[kRight], step[kResult], step[kAddend], step[kMask]});
    }
    Product::ProductAxis rows = product_.rows();
    // Single rows that meet the same right operand are a matrix.
    if (rows.size == 1 && !batch_.empty() && batch_.back().b == 0) {
      rows = product_.axes[batch_.size() - 1];
      batch_.pop_back();
    }
    const auto view = [](Product::Role role, const Product::ProductAxis& down,
                         const Product::ProductAxis& across) {
      return cpu::MatrixView<T>{nullptr, down.size == 1 ? 1 : down.strides[role],
                                across.size == 1 ? 1 : across.strides[role]};
    };
    gemm_ = {.m = rows.size,
             .n = product_.columns().size,
             .k = product_.terms().size,
             .a = view(kLeft, rows, product_.terms()),
             .b = view(kRight, product_.terms(), product_.columns()),
             .c = {.stride = rows.strides[kResult],
                   .alpha = static_cast<T>(product_.alpha),
                   .addend_stride = rows.strides[kAddend],
                   .relu = product_.relu,
                   .mask_stride = rows.strides[kMask]}};
  }

  const Product product_;
  const bool packed_;
  cpu::Gemm<T> gemm_;  // Without its pointers.
  std::vector<cpu::GemmAxis> batch_;
};

}  // namespace

Ref<const ProductStep> ProductStep::Make(const Product& product, const TensorSpec& result,
                                         const std::string& name) {
  return VisitFloat(result.dtype, [&]<typename T>(T /*type*/) -> Ref<const ProductStep> {
    return New<TypedProductStep<T>>(product, result, name, false);
  });
}

}  // namespace ug
