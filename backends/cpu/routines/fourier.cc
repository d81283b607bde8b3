#include "backends/cpu/routines/fourier.h"

#include <algorithm>
#include <bit>
#include <memory>

#include "absl/functional/function_ref.h"
#include "backends/cpu/routines/copy.h"
#include "backends/cpu/routines/fourier_plans.h"
#include "core/platform/interruption.h"
#include "core/tensor/allocator.h"

namespace ug::cpu {
namespace {

template <typename T>
FourierSense<T> SenseOf(bool inverse, int64_t length) {
  if (!inverse) return {};
  return {.sign = -1, .scale = static_cast<T>(1.0 / static_cast<double>(length))};
}

// Calls work(i, scratch) for each of `count` tasks, which transform `signals` of `length` each.
template <typename T>
void ShareTransforms(ThreadPool& pool, int64_t count, int64_t signals, int64_t length,
                     int64_t scratch, absl::FunctionRef<void(int64_t, T*)> work) {
  const int64_t cycles = signals * length * (4 + std::bit_width(static_cast<uint64_t>(length))) / 4;
  pool.For(count, cycles, [&](int64_t begin, int64_t end) {
    const Block block(scratch * sizeof(T));
    for (int64_t i = begin; i < end && !ShouldStop(cycles); ++i) work(i, block.data<T>());
  });
}

// Complex transforms along the rows of a matrix: short rows a strip at a time, and others singly.
template <typename T>
class RowTransforms {
 public:
  RowTransforms(int64_t rows, int64_t length, bool inverse)
      : rows_(rows), length_(length), sense_(SenseOf<T>(inverse, length)) {
    const int lanes = ActiveFourierRoutines<T>().lanes;
    if (length <= 4 * lanes * lanes && 2 * rows >= lanes && IsSmoothLength(length)) {
      strip_ = FindFourierPlan<StripPlan<T>>(length);
      group_ = lanes;
    } else {
      signal_ = FindFourierPlan<SignalPlan<T>>(length);
    }
  }

  // Some rows that are transformed together.
  struct Group {
    void Transform(const T* in, int64_t in_stride, T* out, int64_t out_stride) const {
      if (all.signal_) return all.signal_->Run(all.sense_, in, out, scratch);
      ActiveFourierRoutines<T>().rows(all.strip_->tables(), all.sense_, count, in, in_stride, out,
                                      out_stride, scratch);
    }

    const RowTransforms& all;
    int64_t first;
    int count;
    T* scratch;
    T* spare;  // Room for the rows, if that was asked for.
  };

  void Each(ThreadPool& pool, bool with_spare, absl::FunctionRef<void(const Group&)> work) const {
    const int64_t own = signal_ ? signal_->scratch() : strip_->scratch();
    ShareTransforms<T>(pool, (rows_ + group_ - 1) / group_, group_, length_,
                       own + (with_spare ? 2 * group_ * length_ : 0), [&](int64_t i, T* scratch) {
                         const auto count = static_cast<int>(std::min(group_, rows_ - i * group_));
                         work({*this, i * group_, count, scratch, scratch + own});
                       });
  }

 private:
  const int64_t rows_, length_;
  const FourierSense<T> sense_;
  int64_t group_ = 1;
  std::shared_ptr<const StripPlan<T>> strip_;
  std::shared_ptr<const SignalPlan<T>> signal_;
};

template <typename T>
void TransformRows(ThreadPool& pool, bool inverse, int64_t rows, int64_t n, const T* in, T* out) {
  RowTransforms<T>(rows, n, inverse).Each(pool, false, [&](const auto& group) {
    group.Transform(in + 2 * group.first * n, n, out + 2 * group.first * n, n);
  });
}

// An even number of reals are transformed as half as many complex numbers.
template <typename T>
void TransformEvenRows(ThreadPool& pool, bool inverse, int64_t rows, int64_t n, const T* in,
                       T* out) {
  const int64_t half = n / 2;
  const auto plan = FindFourierPlan<UntanglePlan<T>>(half);
  const auto untangle = ActiveFourierRoutines<T>().untangle;
  RowTransforms<T>(rows, half, inverse).Each(pool, false, [&](const auto& group) {
    const T* const from = in + group.first * (inverse ? n + 2 : n);
    T* const to = out + group.first * (inverse ? n : n + 2);
    if (!inverse) group.Transform(from, half, to, half + 1);
    for (int i = 0; i < group.count; ++i) {
      untangle(half, plan->twiddles.data(), inverse ? -1 : 1, (inverse ? from : to) + i * (n + 2),
               to + i * (inverse ? n : n + 2));
    }
    if (inverse) group.Transform(to, half, to, half);
  });
}

// An odd number of reals get imaginary parts, or their spectrum its other half.
template <typename T>
void TransformOddRows(ThreadPool& pool, bool inverse, int64_t rows, int64_t n, const T* in,
                      T* out) {
  RowTransforms<T>(rows, n, inverse).Each(pool, true, [&](const auto& group) {
    for (int i = 0; i < group.count; ++i) {
      const T* const from = in + (group.first + i) * (inverse ? n + 1 : n);
      T* const whole = group.spare + 2 * i * n;
      std::fill_n(whole, 2 * n, T{0});
      for (int64_t j = 0; j < (inverse ? 1 : n); ++j) whole[2 * j] = from[j];
      for (int64_t k = 1; inverse && k <= n / 2; ++k) {
        whole[2 * k] = whole[2 * (n - k)] = from[2 * k];
        whole[2 * k + 1] = from[2 * k + 1];
        whole[2 * (n - k) + 1] = -from[2 * k + 1];
      }
    }
    group.Transform(group.spare, n, group.spare, n);
    for (int i = 0; i < group.count; ++i) {
      T* const whole = group.spare + 2 * i * n;
      if (inverse) {
        ActiveFourierRoutines<T>().take_part(n, 0, whole, out + (group.first + i) * n);
      } else {
        whole[1] = 0;
        std::copy_n(whole, n + 1, out + (group.first + i) * (n + 1));
      }
    }
  });
}

// Along the columns of a stack of complex matrices. `out` may be `in`.
template <typename T>
void TransformColumns(ThreadPool& pool, bool inverse, int64_t matrices, int64_t n, int64_t width,
                      const T* in, T* out) {
  const int64_t lanes = ActiveFourierRoutines<T>().lanes, size = n * width;
  if (!IsSmoothLength(n) || (2 * width < lanes && n > lanes)) {
    const Block block(2 * matrices * size * sizeof(T));
    T* const rows = block.data<T>();
    StridedCopy(pool, 2 * sizeof(T), {matrices, n, width}, rows, {size, 1, n}, in,
                {size, width, 1});
    TransformRows(pool, inverse, matrices * width, n, rows, rows);
    StridedCopy(pool, 2 * sizeof(T), {matrices, n, width}, out, {size, width, 1}, rows,
                {size, 1, n});
    return;
  }
  const auto plan = FindFourierPlan<StripPlan<T>>(n);
  const int64_t strips = (width + lanes - 1) / lanes;
  ShareTransforms<T>(pool, matrices * strips, lanes, n, plan->scratch(), [&](int64_t i, T* strip) {
    const int64_t column = i % strips * lanes, at = 2 * (i / strips * size + column);
    ActiveFourierRoutines<T>().columns(plan->tables(), SenseOf<T>(inverse, n),
                                       static_cast<int>(std::min(lanes, width - column)), in + at,
                                       out + at, width, strip);
  });
}

template <typename T>
void TransformArrays(ThreadPool& pool, FourierKind kind, int64_t batch,
                     absl::Span<const int64_t> lengths, const T* in, T* out) {
  const bool inverse = kind == FourierKind::kInverse || kind == FourierKind::kToReals;
  const bool real = kind == FourierKind::kFromReals || kind == FourierKind::kToReals;
  const int64_t n = lengths.back(), frequencies = real ? n / 2 + 1 : n;
  lengths.remove_suffix(1);
  int64_t rows = batch;
  for (const int64_t length : lengths) rows *= length;
  const auto along_rows = !real        ? TransformRows<T>
                          : n % 2 == 0 ? TransformEvenRows<T>
                                       : TransformOddRows<T>;
  // Returns where the result is.
  const auto along_others = [&](const T* from, T* to) {
    int64_t matrices = batch;
    for (const int64_t length : lengths) {
      TransformColumns(pool, inverse, matrices, length, rows / (matrices * length) * frequencies,
                       from, to);
      matrices *= length;
      from = to;
    }
    return from;
  };
  if (kind == FourierKind::kToReals) {
    const Block spectra(lengths.empty() ? 0 : 2 * rows * frequencies * sizeof(T));
    along_rows(pool, inverse, rows, n, along_others(in, spectra.data<T>()), out);
  } else {
    along_rows(pool, inverse, rows, n, in, out);
    along_others(out, out);
  }
}

}  // namespace

void Fourier(ThreadPool& pool, FourierKind kind, DType part, int64_t batch,
             absl::Span<const int64_t> lengths, const void* in, void* out) {
  if (batch == 0) return;
  VisitFloat(part, [&]<typename T>(T /*type*/) {
    TransformArrays(pool, kind, batch, lengths, static_cast<const T*>(in), static_cast<T*>(out));
  });
}

}  // namespace ug::cpu
