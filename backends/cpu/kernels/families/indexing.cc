// Gathers and scatters. Each checks its indices, turns them into row numbers and moves whole rows.

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <exception>
#include <functional>
#include <limits>
#include <utility>

#include "backends/cpu/kernels/kernel.h"
#include "backends/cpu/routines/copy.h"
#include "backends/cpu/routines/elementwise.h"
#include "backends/cpu/routines/rows.h"
#include "core/ops/geometry/sizes.h"
#include "core/platform/interruption.h"

namespace ug {
namespace {

// Rows of a tensor that is seen as a matrix, with a row for each position within `bounds`.
class Rows {
 public:
  enum class Negative { kRefuse, kKeep };

  Rows(int64_t count, DimSpan bounds)
      : count_(count), bounds_(bounds), block_(count * sizeof(int64_t)) {}

  // Reads input i, which holds a position for each row.
  Status Read(const KernelCall& call, int i, Negative negative = Negative::kRefuse) {
    const Tensor& indices = call.in(i);
    const int64_t lowest = negative == Negative::kKeep ? INT64_MIN : 0;
    const int64_t bad = VisitDType<kIndices>(indices.dtype(), [&]<typename T>(T /*type*/) {
      return Flatten(indices.data<T>(), lowest);
    });
    if (bad < 0) return OkStatus();
    Dims place = StridesOf(indices.dims());
    for (int axis = 0; axis < indices.rank(); ++axis) {
      place[axis] = bad / place[axis] % indices.dims()[axis];
    }
    return call.op.Error(call.op.def().inputs[i].name, place.empty() ? "" : ToString(place), " is ",
                         indices.IntAt(bad), ", outside [0, ", bounds_[bad % bounds_.size()], ")");
  }

  DimSpan numbers() const { return {block_.data<int64_t>(), static_cast<size_t>(count_)}; }

 private:
  // Returns the place of the first bad index, or -1.
  template <typename Index>
  int64_t Flatten(const Index* indices, int64_t lowest) {
    if (bounds_.size() == 1) {
      int64_t* const rows = block_.data<int64_t>();
      const int64_t count = count_, bound = bounds_[0];
      for (int64_t i = 0; i < count; ++i) {
        rows[i] = indices[i];
        if (rows[i] < lowest || rows[i] >= bound) return i;
      }
      return -1;
    }
    for (int64_t i = 0, at = 0; i < count_; ++i) {
      int64_t row = 0;
      for (const int64_t bound : bounds_) {
        if (indices[at] < lowest || indices[at] >= bound) return at;
        row = row * bound + indices[at++];
      }
      block_.data<int64_t>()[i] = row;
    }
    return -1;
  }

  const int64_t count_;
  const DimSpan bounds_;
  const Block block_;
};

// The rows of `target` that the vectors along the last axis of `indices` point at.
Rows PointedAt(const Tensor& indices, const Tensor& target) {
  return {Product(DimSpan(indices.dims()).first(indices.rank() - 1)),
          DimSpan(target.dims()).first(indices.shape()[-1])};
}

// The number of elements along the axes from `axis` on.
int64_t Width(const Tensor& tensor, int64_t axis) {
  return Product(DimSpan(tensor.dims()).subspan(axis));
}

Status Gather(const KernelCall& call) {
  const Tensor& params = call.in(0);
  const Tensor& indices = call.in(1);
  const DimSpan dims = params.dims();
  const int axis = WrapAxis(call.in(2).IntAt(0), params.rank());
  const int batch_dims = WrapAxis(call.op.Int("batch_dims"), indices.rank());
  Rows rows(indices.size(), dims.subspan(axis, 1));
  UG_RETURN_IF_ERROR(rows.Read(call, 1));
  if (call.out().size() == 0) return OkStatus();
  const int64_t batch = Product(dims.first(batch_dims));
  const int64_t matrices = Product(dims.subspan(batch_dims, axis - batch_dims));
  const int64_t count = Width(indices, batch_dims);
  const size_t bytes = Width(params, axis + 1) * SizeOf(params.dtype());
  for (int64_t b = 0; b < batch; ++b) {
    cpu::GatherRows(call.pool, matrices, dims[axis], bytes,
                    rows.numbers().subspan(b * count, count),
                    call.out().mutable_data() + b * matrices * count * bytes,
                    params.data() + b * matrices * dims[axis] * bytes);
  }
  return OkStatus();
}

Status GatherNd(const KernelCall& call) {
  const Tensor& params = call.in(0);
  Rows rows = PointedAt(call.in(1), params);
  UG_RETURN_IF_ERROR(rows.Read(call, 1));
  if (call.out().size() == 0) return OkStatus();
  const size_t bytes = Width(params, call.in(1).shape()[-1]) * SizeOf(params.dtype());
  cpu::GatherRows(call.pool, 1, 0, bytes, rows.numbers(), call.out().mutable_data(), params.data());
  return OkStatus();
}

Status ScatterUpdate(const KernelCall& call) {
  Tensor& out = call.out();
  Rows rows = PointedAt(call.in(1), out);
  UG_RETURN_IF_ERROR(rows.Read(call, 1));
  if (out.size() == 0) return OkStatus();
  const size_t bytes = Width(out, call.in(1).shape()[-1]) * SizeOf(out.dtype());
  cpu::PutRows(call.pool, bytes, rows.numbers(), out.mutable_data(), call.in(2).data());
  return OkStatus();
}

void Clear(const KernelCall& call) {
  const int64_t zero[2] = {};
  Tensor& out = call.out();
  if (out.size() != 0)
    cpu::Fill(call.pool, SizeOf(out.dtype()), out.size(), out.mutable_data(), zero);
}

// Input `i` is the indices, and the next one the updates.
Status ScatterAdd(const KernelCall& call, int i) {
  Tensor& out = call.out();
  Rows rows = PointedAt(call.in(i), out);
  UG_RETURN_IF_ERROR(rows.Read(call, i));
  if (call.out().size() == 0) return OkStatus();
  cpu::AddRows(call.pool, out.dtype(), Width(out, call.in(i).shape()[-1]), rows.numbers(),
               out.mutable_data(), call.in(i + 1).data());
  return OkStatus();
}

Status SegmentSum(const KernelCall& call) {
  Tensor& out = call.out();
  Rows rows(call.in(1).size(), DimSpan(out.dims()).first(1));
  UG_RETURN_IF_ERROR(rows.Read(call, 1, Rows::Negative::kKeep));
  if (call.out().size() == 0) return OkStatus();
  Clear(call);
  cpu::AddRows(call.pool, out.dtype(), Width(out, 1), rows.numbers(), out.mutable_data(),
               call.in(0).data());
  return OkStatus();
}

// What a segment with no slices holds.
template <typename T>
T OfEmptySegment(Reduction reduction) {
  if (reduction == Reduction::kProd) return 1;
  return reduction == Reduction::kMax ? std::numeric_limits<T>::lowest()
                                      : std::numeric_limits<T>::max();
}

// The first slice of a segment is copied, and the others are combined with it in their order.
Status SegmentReduction(const KernelCall& call) {
  Tensor& out = call.out();
  Rows rows(call.in(1).size(), DimSpan(out.dims()).first(1));
  UG_RETURN_IF_ERROR(rows.Read(call, 1, Rows::Negative::kKeep));
  if (out.size() == 0) return OkStatus();
  const Reduction reduction = call.op.def().reduction;
  VisitDType<cpu::kNative & kNumbers>(out.dtype(), [&]<typename T>(T /*type*/) {
    const T empty = OfEmptySegment<T>(reduction);
    cpu::Fill(call.pool, sizeof(T), out.size(), out.mutable_data(), &empty);
  });
  const cpu::Loop combine = cpu::FindCombiner(reduction, out.dtype()).loop;
  const int64_t width = Width(out, 1), bytes = width * SizeOf(out.dtype());
  const Block started(out.dims()[0]);
  std::memset(started.data(), 0, out.dims()[0]);
  for (int64_t i = 0; i < rows.numbers().size(); ++i) {
    const int64_t row = rows.numbers()[i];
    if (row < 0) continue;
    std::byte* const to = out.mutable_data() + row * bytes;
    const std::byte* const slice = call.in(0).data() + i * bytes;
    if (std::exchange(started.data<bool>()[row], true)) {
      combine(width, to, to, slice, nullptr, 0);
    } else {
      std::memcpy(to, slice, bytes);
    }
  }
  return OkStatus();
}

// An integer that orders as the element does, with the two zeros equal and every NaN on top.
template <typename T>
int64_t RankingKey(T element) {
  if constexpr (std::is_floating_point_v<T>) {
    if (std::isnan(element)) return INT64_MAX;
    const auto magnitude = std::bit_cast<int64_t>(std::abs(static_cast<double>(element)));
    return element < 0 ? -magnitude : magnitude;
  } else if constexpr (std::is_same_v<T, uint64_t>) {
    return static_cast<int64_t>(element ^ uint64_t{1} << 63);
  } else {
    return element;
  }
}

// Searches side by side, since each step of one waits for a load.
constexpr int64_t kSearchesAtOnce = 8;

// For up to that many values: how many of `count` ascending elements are below it, or with `kTies`
// not above it. The steps do not depend on the elements, so no branch is mispredicted.
template <bool kTies, typename T>
void CountBelow(const T* sorted, int64_t count, absl::Span<const T> values, int64_t* found) {
  const auto counts = [](T x, T value) -> int64_t {
    if constexpr (kTies) return int64_t{x <= value} | int64_t{std::isnan(value)};
    return int64_t{!(x >= value)} & int64_t{!std::isnan(x)};
  };
  std::fill_n(found, kSearchesAtOnce, 0);
  for (; count > 0; count /= 2) {
    const int64_t step = count - count / 2;
    for (size_t i = 0; i < values.size(); ++i) {
      found[i] += -counts(sorted[found[i] + step - 1], values[i]) & step;
    }
  }
}

Status Bound(const KernelCall& call, bool ties) {
  const Tensor &sorted = call.in(0), &values = call.in(1);
  Tensor& out = call.out();
  const int64_t length = sorted.shape()[-1], each = values.shape()[-1];
  const int64_t cycles = 3 * (1 + std::bit_width(static_cast<uint64_t>(length)));
  call.pool.For(out.size(), cycles, [&](int64_t first, int64_t last) {
    for (int64_t i = first, n = 0; i < last && !ShouldStop(n * cycles); i += n) {
      n = std::min({kSearchesAtOnce, last - i, each - i % each});
      int64_t found[kSearchesAtOnce];
      VisitDType<cpu::kNative & kNumbers>(values.dtype(), [&]<typename T>(T /*type*/) {
        const auto search = ties ? CountBelow<true, T> : CountBelow<false, T>;
        search(sorted.data<T>() + i / each * length, length,
               absl::MakeConstSpan(values.data<T>() + i, n), found);
      });
      VisitDType<kIndices>(out.dtype(), [&]<typename T>(T /*type*/) {
        for (int64_t j = 0; j < n; ++j) out.mutable_data<T>()[i + j] = static_cast<T>(found[j]);
      });
    }
  });
  return OkStatus();
}

struct Ranked {
  int64_t key;
  int64_t index;

  // Whether this one comes first.
  bool operator<(const Ranked& other) const {
    return key != other.key ? key > other.key : index < other.index;
  }
};

template <typename Less>
void SortFirst(Ranked* ranked, int64_t k, int64_t width, Less less) {
  if (k == width) {
    std::sort(ranked, ranked + width, less);  // Several times faster than the heap.
  } else {
    std::partial_sort(ranked, ranked + k, ranked + width, less);
  }
}

// Puts the first `k` in order, unless it is told to stop, and then returns false.
bool RankRow(Ranked* ranked, int64_t k, int64_t width) {
  constexpr int64_t kComparisonsPerPoll = 1 << 16, kCyclesPerComparison = 10;
  if (width < kComparisonsPerPoll) {
    SortFirst(ranked, k, width, std::less<>());
    return true;
  }
  // Only an exception gets out of a standard sort.
  struct Stopped : std::exception {};
  int64_t comparisons = 0;
  try {
    SortFirst(ranked, k, width, [&comparisons](const Ranked& a, const Ranked& b) {
      if (++comparisons % kComparisonsPerPoll == 0 &&
          ShouldStop(kComparisonsPerPoll * kCyclesPerComparison)) {
        throw Stopped();
      }
      return a < b;
    });
  } catch (const Stopped&) {
    return false;
  }
  return true;
}

Status TopK(const KernelCall& call) {
  const Tensor& input = call.in(0);
  Tensor& indices = call.out(1);
  const int64_t width = input.shape()[-1];
  const int64_t k = indices.shape()[-1];
  const size_t bytes = SizeOf(input.dtype());
  const int64_t row_cycles = 4 * width + 50 * k;
  call.pool.For(input.size() / width, row_cycles, [&](int64_t first, int64_t last) {
    const Block scratch(width * sizeof(Ranked));
    auto* ranked = scratch.data<Ranked>();
    for (int64_t row = first; row < last && !ShouldStop(row_cycles); ++row) {
      VisitDType<cpu::kNative>(input.dtype(), [&]<typename T>(T) {
        const T* elements = input.data<T>() + row * width;
        for (int64_t i = 0; i < width; ++i) ranked[i] = {RankingKey(elements[i]), i};
      });
      if (!RankRow(ranked, k, width)) return;
      for (int64_t i = 0, at = row * k; i < k; ++i, ++at) {
        std::memcpy(call.out().mutable_data() + at * bytes,
                    input.data() + (row * width + ranked[i].index) * bytes, bytes);
        VisitDType<kIndices>(indices.dtype(), [&]<typename T>(T /*type*/) {
          indices.mutable_data<T>()[at] = static_cast<T>(ranked[i].index);
        });
      }
    }
  });
  return OkStatus();
}

}  // namespace

void AddIndexingKernels(KernelTable& table) {
  table.Compute("GatherV2", Gather);
  table.Compute("GatherNd", GatherNd);
  table.Compute("TensorScatterUpdate", ScatterUpdate);
  table.Compute("ScatterNd", [](const KernelCall& call) {
    Clear(call);
    return ScatterAdd(call, 0);
  });
  table.Compute(
      "TensorScatterAdd", [](const KernelCall& call) { return ScatterAdd(call, 1); }, kDense);
  table.Compute("UnsortedSegmentSum", SegmentSum);
  for (const char* op : {"UnsortedSegmentMax", "UnsortedSegmentMin", "UnsortedSegmentProd"}) {
    table.Compute(op, SegmentReduction);
  }
  table.Compute("TopKV2", TopK);
  table.Compute("LowerBound", [](const KernelCall& call) { return Bound(call, /*ties=*/false); });
  table.Compute("UpperBound", [](const KernelCall& call) { return Bound(call, /*ties=*/true); });
}

}  // namespace ug
