#include "backends/cpu/compiler/products/deferred_sum.h"

#include <algorithm>

#include "backends/cpu/routines/copy.h"
#include "backends/cpu/routines/gemm.h"
#include "core/context/evaluator.h"

namespace ug {
namespace {

using enum Product::Role;

constexpr int64_t kBufferedTerms = 64;

// Collecting must cost less than passing over the sum does, which is most if that leaves the cache.
bool Pays(const Product& product, DType dtype) {
  const int64_t m = product.rows().size, n = product.columns().size;
  const bool large = m * n * SizeOf(dtype) >= 512 << 10;
  return std::min(m, n) >= 32 && product.terms().size <= (large ? 16 : 8);
}

enum class Phase { kStart, kAdd, kFinish };

// The buffer starts with a cache line that holds the number of terms in it. Each term follows as a
// row: a column of the left operand, then a row of the right one.
template <typename T>
class DeferredStep final : public Step {
 public:
  DeferredStep(Phase phase, const ProductStep& original)
      : phase_(phase),
        product_(original.product()),
        sum_size_(original.outputs[0].shape.size()),
        right_(WholeLines(product_.rows().size)),
        // An odd number of lines spreads the rows over all cache sets.
        pitch_((right_ + WholeLines(product_.columns().size)) | kLine) {
    const TensorSpec buffer = {kDTypeOf<T>, {kLine + kBufferedTerms * pitch_}};
    if (phase == Phase::kStart) {
      description = "StartSum";
      outputs = {buffer};
    } else if (phase == Phase::kAdd) {
      description = "Deferred" + original.description;
      outputs = {original.outputs[0], buffer};
      may_overwrite = {2, 3};
    } else {
      description = "FinishSum";
      outputs = original.outputs;
      may_overwrite = {0};
    }
  }

  Status Run(Evaluator& evaluator, Sources inputs, Targets results) const override {
    const auto input = [&](int i) { return static_cast<const T*>(inputs[i]); };
    T* const first = static_cast<T*>(results[0]);
    if (phase_ == Phase::kStart) {
      first[0] = 0;
    } else if (phase_ == Phase::kAdd) {
      T* const buffer = static_cast<T*>(results[1]);
      Carry(input(2), sum_size_, first);
      Carry(input(3), kLine + Terms(input(3)) * pitch_, buffer);
      Add(evaluator.pool(), input(0), input(1), first, buffer);
    } else {
      Carry(input(0), sum_size_, first);
      Multiply(evaluator.pool(), input(1), first);
    }
    return OkStatus();
  }

 private:
  static constexpr int64_t kLine = kAlignment / sizeof(T);

  static int64_t WholeLines(int64_t size) { return (size + kLine - 1) & -kLine; }
  static int64_t Terms(const T* buffer) { return static_cast<int64_t>(buffer[0]); }
  static void Carry(const T* from, int64_t size, T* to) {
    if (from != to) std::copy_n(from, size, to);
  }

  void Add(ThreadPool& pool, const T* left, const T* right, T* sum, T* buffer) const {
    const Product::ProductAxis& terms = product_.terms();
    if (Terms(buffer) + terms.size > kBufferedTerms) {
      Multiply(pool, buffer, sum);
      buffer[0] = 0;
    }
    T* const rows = buffer + kLine + Terms(buffer) * pitch_;
    const auto collect = [&](Product::Role role, const Product::ProductAxis& axis, const T* from,
                             T* to) {
      cpu::StridedCopy(pool, sizeof(T), {terms.size, axis.size}, to, {pitch_, 1},
                       from + product_.offsets[role], {terms.strides[role], axis.strides[role]});
    };
    collect(kLeft, product_.rows(), left, rows);
    collect(kRight, product_.columns(), right, rows + right_);
    buffer[0] += static_cast<T>(terms.size);
  }

  void Multiply(ThreadPool& pool, const T* buffer, T* sum) const {
    if (Terms(buffer) == 0) return;
    const int64_t stride = product_.rows().strides[kResult];
    cpu::RunGemm<T>(pool, {product_.rows().size,
                           product_.columns().size,
                           Terms(buffer),
                           {buffer + kLine, 1, pitch_},
                           {buffer + kLine + right_, pitch_, 1},
                           {sum, stride, static_cast<T>(product_.alpha), sum, stride}});
  }

  const Phase phase_;
  const Product product_;
  const int64_t sum_size_;
  const int64_t right_, pitch_;  // Where the right operand starts in a row, and the row's length.
};

template <typename T>
DeferredSum StepsFor(const ProductStep& step) {
  return {New<DeferredStep<T>>(Phase::kStart, step), New<DeferredStep<T>>(Phase::kAdd, step),
          New<DeferredStep<T>>(Phase::kFinish, step)};
}

}  // namespace

std::optional<DeferredSum> DeferredSum::Of(const Step* step) {
  const auto* original = dynamic_cast<const ProductStep*>(step);
  if (original == nullptr || original->may_overwrite.empty()) return std::nullopt;
  const Product& p = original->product();
  const DType dtype = step->outputs[0].dtype;
  if (p.has[kBias] || p.has[kMask] || p.relu || p.axes.size() > 3 || !Pays(p, dtype)) {
    return std::nullopt;
  }
  return VisitFloat(dtype, [&]<typename T>(T /*type*/) { return StepsFor<T>(*original); });
}

}  // namespace ug
