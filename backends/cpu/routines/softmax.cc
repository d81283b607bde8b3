#include "backends/cpu/routines/softmax.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "backends/cpu/routines/elementwise.h"
#include "core/tensor/allocator.h"

namespace ug::cpu {
namespace {

// A block of rows goes through every pass while it is in the first cache.
constexpr int64_t kBlockElements = 2048, kMostRowsInBlock = 256;
// From this width on, a call for each row is cheaper than spreading the rows' values out.
constexpr int64_t kWide = 128;
constexpr int64_t kCyclesPerElement = 2;
// A row's largest exponential is 1. If the others add up to less than this, a sum that includes the
// 1 has lost their digits.
constexpr double kDominated = 0.125;

// A block of rows, on its way from logits to probabilities.
template <typename T>
class RowBlock {
 public:
  // Calls visit(block) for blocks that cover the matrix.
  template <typename Visit>
  static void ForEach(ThreadPool& pool, int64_t rows, int64_t cols, const Visit& visit) {
    if (cols == 0) return;
    const int64_t height = std::clamp<int64_t>(kBlockElements / cols, 1, kMostRowsInBlock);
    pool.For(rows, cols * kCyclesPerElement, [&](int64_t begin, int64_t end) {
      RowBlock block(cols);
      for (block.first = begin; block.first < end; block.first += height) {
        block.rows = std::min(height, end - block.first);
        visit(block);
      }
    });
  }

  // Where the block starts in `matrix`.
  template <typename U>
  U* In(U* matrix) const {
    return matrix + first * cols_;
  }

  // out = logits - their row's maximum.
  void Shift(const T* logits, T* out) {
    loops_.max.rows(rows, cols_, logits, per_row_);
    ApplyPerRow(loops_.sub, logits, out);
  }

  void Exponentiate(const T* shifted, T* exps) const {
    loops_.exp(rows * cols_, exps, shifted, nullptr, nullptr, 0);
  }

  // Notes the sum of each row, and returns the notes.
  T* Sums(const T* exps) {
    loops_.sum.rows(rows, cols_, exps, sums_);
    return sums_;
  }

  void DivideBySums(T* exps) {
    loops_.reciprocal(rows, per_row_, sums_, nullptr, nullptr, 0);
    ApplyPerRow(loops_.mul, exps, exps);
  }

  // out[r] = log(1 + excess[r]).
  void Log1p(const T* excess, T* out) const {
    loops_.log1p(rows, out, excess, nullptr, nullptr, 0);
  }

  // Subtracts from each row the logarithm of the sum of its `exps`, which it spoils.
  void SubtractLogSums(T* exps, T* shifted) {
    Sums(exps);
    for (int64_t r = 0; r < rows; ++r, exps += cols_) {
      per_row_[r] = sums_[r] - 1;
      if (!(per_row_[r] < kDominated)) continue;
      *std::find(exps, exps + cols_, T{1}) = 0;
      loops_.sum.rows(1, cols_, exps, per_row_ + r);
    }
    Log1p(per_row_, per_row_);
    ApplyPerRow(loops_.sub, shifted, shifted);
  }

  int64_t first = 0;
  int64_t rows = 0;

 private:
  struct Loops {
    Loop sub = FindPrimitive("Sub", kDTypeOf<T>).loop;
    Loop mul = FindPrimitive("Mul", kDTypeOf<T>).loop;
    Loop exp = FindPrimitive("Exp", kDTypeOf<T>).loop;
    Loop log1p = FindPrimitive("Log1p", kDTypeOf<T>).loop;
    Loop reciprocal = FindPrimitive("Reciprocal", kDTypeOf<T>).loop;
    Reducer max = FindReducer(Reduction::kMax, kDTypeOf<T>);
    Reducer sum = FindReducer(Reduction::kSum, kDTypeOf<T>);
    MatrixCopy copy = FindMatrixCopy(sizeof(T));
  };

  static const Loops& FindLoops() {
    static const Loops loops;
    return loops;
  }

  explicit RowBlock(int64_t cols) : cols_(cols) {}

  // out[r, c] = loop(in[r, c], per_row_[r]).
  void ApplyPerRow(Loop loop, const T* in, T* out) const {
    if (cols_ >= kWide) {
      for (int64_t r = 0; r < rows; ++r) {
        loop(cols_, out + r * cols_, in + r * cols_, per_row_ + r, nullptr, kScalarB);
      }
      return;
    }
    alignas(kAlignment) T spread[kBlockElements];
    loops_.copy(rows, cols_, spread, {cols_, 1}, per_row_, {1, 0});
    loop(rows * cols_, out, in, spread, nullptr, 0);
  }

  const Loops& loops_ = FindLoops();
  const int64_t cols_;
  T per_row_[kMostRowsInBlock];
  T sums_[kMostRowsInBlock];
};

template <typename T>
void SoftmaxAs(ThreadPool& pool, int64_t rows, int64_t cols, const T* logits, T* out) {
  RowBlock<T>::ForEach(pool, rows, cols, [&](RowBlock<T>& block) {
    T* const values = block.In(out);
    block.Shift(block.In(logits), values);
    block.Exponentiate(values, values);
    block.Sums(values);
    block.DivideBySums(values);
  });
}

template <typename T>
void LogSoftmaxAs(ThreadPool& pool, int64_t rows, int64_t cols, const T* logits, T* out) {
  RowBlock<T>::ForEach(pool, rows, cols, [&](RowBlock<T>& block) {
    const Block exps(block.rows * cols * sizeof(T));
    T* const values = block.In(out);
    block.Shift(block.In(logits), values);
    block.Exponentiate(values, exps.data<T>());
    block.SubtractLogSums(exps.data<T>(), values);
  });
}

}  // namespace

void Softmax(ThreadPool& pool, DType dtype, int64_t rows, int64_t cols, const void* logits,
             void* out) {
  VisitFloat(dtype, [&]<typename T>(T /*type*/) {
    SoftmaxAs(pool, rows, cols, static_cast<const T*>(logits), static_cast<T*>(out));
  });
}

void LogSoftmax(ThreadPool& pool, DType dtype, int64_t rows, int64_t cols, const void* logits,
                void* out) {
  VisitFloat(dtype, [&]<typename T>(T /*type*/) {
    LogSoftmaxAs(pool, rows, cols, static_cast<const T*>(logits), static_cast<T*>(out));
  });
}

absl::Status SparseSoftmaxCrossEntropy(ThreadPool& pool, DType dtype, int64_t rows, int64_t cols,
                                       const void* logits, DType label_dtype, const void* labels,
                                       void* loss, void* backprop) {
  const auto label = [&](int64_t row) -> int64_t {
    return VisitDType<kIndices>(label_dtype, [&]<typename T>(T /*type*/) -> int64_t {
      return static_cast<const T*>(labels)[row];
    });
  };
  for (int64_t row = 0; row < rows; ++row) {
    if (label(row) >= 0 && label(row) < cols) continue;
    return absl::InvalidArgumentError(
        absl::StrCat("labels[", row, "] is ", label(row), ", outside [0, ", cols, ")"));
  }
  VisitFloat(dtype, [&]<typename T>(T /*type*/) {
    RowBlock<T>::ForEach(pool, rows, cols, [&](RowBlock<T>& block) {
      T* const values = block.In(static_cast<T*>(backprop));
      T* const losses = static_cast<T*>(loss) + block.first;
      const auto chosen = [&](int64_t r) -> T& {
        return values[r * cols + label(block.first + r)];
      };
      block.Shift(block.In(static_cast<const T*>(logits)), values);
      for (int64_t r = 0; r < block.rows; ++r) losses[r] = chosen(r);
      block.Exponentiate(values, values);
      // The label's term is summed apart: where it dominates, the results depend on the others.
      T own[kMostRowsInBlock], others[kMostRowsInBlock], logs[kMostRowsInBlock];
      for (int64_t r = 0; r < block.rows; ++r) own[r] = std::exchange(chosen(r), 0);
      T* const sums = block.Sums(values);
      for (int64_t r = 0; r < block.rows; ++r) {
        others[r] = sums[r];
        logs[r] = others[r] + (own[r] - 1);
        sums[r] += own[r];
      }
      block.DivideBySums(values);
      block.Log1p(logs, logs);
      for (int64_t r = 0; r < block.rows; ++r) {
        losses[r] = logs[r] - losses[r];
        chosen(r) = 0 - others[r] / sums[r];
      }
    });
  });
  return absl::OkStatus();
}

}  // namespace ug::cpu
