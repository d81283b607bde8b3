#include "backends/cpu/routines/copy.h"

#include <algorithm>
#include <cstdlib>

#include "backends/cpu/simd/vector_tables.h"

namespace ug::cpu {
namespace {

// Every axis that is kept at least doubles a 63-bit size.
constexpr int kMaxAxes = 64;
// A block is the unit of threading. When transposing, its lines also stay in the first cache.
constexpr int64_t kBlockBytes = 16384;
constexpr int64_t kTransposedSide = 64;

struct CopyAxis {
  int64_t size;
  int64_t to;
  int64_t from;
};

int64_t CeilDiv(int64_t a, int64_t b) { return (a + b - 1) / b; }

// A copy as a stack of matrices. Axis 0 is their columns and axis 1 their rows.
class CopyPlan {
 public:
  CopyPlan(int64_t element_size, void* to, const void* from)
      : bytes_(element_size),
        to_(static_cast<std::byte*>(to)),
        from_(static_cast<const std::byte*>(from)) {}

  // Keeps the axes in the order of the destination, which is then written forwards.
  void Add(CopyAxis axis) {
    if (axis.to <= 0) {
      to_ += (axis.size - 1) * axis.to * bytes_;
      from_ += (axis.size - 1) * axis.from * bytes_;
      axis = {axis.size, -axis.to, -axis.from};
    }
    if (axis.size == 1 || axis.to == 0) return;
    int i = rank_++;
    for (; i > 0 && axes_[i - 1].to > axis.to; --i) axes_[i] = axes_[i - 1];
    axes_[i] = axis;
  }

  void Run(ThreadPool& pool) {
    Coalesce();
    const bool transposes = ChooseRows();
    const CopyAxis cols = axes_[0], rows = axes_[1];
    const MatrixCopy copy = FindMatrixCopy(bytes_);
    if (rank_ == 2 && rows.size * cols.size * bytes_ <= kBlockBytes) {
      return copy(rows.size, cols.size, to_, {rows.to, cols.to}, from_, {rows.from, cols.from});
    }
    const int64_t block = kBlockBytes / bytes_;
    const int64_t width =
        std::min(cols.size, transposes ? block / std::min(rows.size, kTransposedSide) : block);
    const int64_t height = std::min(rows.size, block / width);
    // From here on, the first two axes count blocks.
    axes_[0] = {CeilDiv(cols.size, width), cols.to * width, cols.from * width};
    axes_[1] = {CeilDiv(rows.size, height), rows.to * height, rows.from * height};
    int64_t blocks = 1;
    for (int i = 0; i < rank_; ++i) blocks *= axes_[i].size;
    const int64_t cycles = height * CyclesToCopyRow(width * bytes_);
    pool.For(blocks, cycles, [&](int64_t begin, int64_t end) {
      Walk(begin, end, [&](const int64_t* index, int64_t to, int64_t from) {
        copy(std::min(height, rows.size - index[1] * height),
             std::min(width, cols.size - index[0] * width), to_ + to * bytes_, {rows.to, cols.to},
             from_ + from * bytes_, {rows.from, cols.from});
      });
    });
  }

 private:
  void Coalesce() {
    int kept = std::min(rank_, 1);
    for (int i = 1; i < rank_; ++i) {
      CopyAxis& inner = axes_[kept - 1];
      if (axes_[i].to == inner.to * inner.size && axes_[i].from == inner.from * inner.size) {
        inner.size *= axes_[i].size;
      } else {
        axes_[kept++] = axes_[i];
      }
    }
    for (rank_ = kept; rank_ < 2; ++rank_) axes_[rank_] = {1, 1, 1};
  }

  // Where the source is contiguous along an outer axis, makes that the rows and returns true.
  bool ChooseRows() {
    if (std::abs(axes_[0].from) <= 1) return false;
    CopyAxis* const end = axes_ + rank_;
    CopyAxis* const rows =
        std::find_if(axes_ + 1, end, [](const CopyAxis& a) { return a.from == 1; });
    if (rows == end) return false;
    std::rotate(axes_ + 1, rows, rows + 1);
    return true;
  }

  // Calls visit(index, offset in `to`, offset in `from`) for a range of positions.
  template <typename Visit>
  void Walk(int64_t begin, int64_t end, const Visit& visit) const {
    int64_t index[kMaxAxes], to = 0, from = 0, rest = begin;
    for (int i = 0; i < rank_; ++i) {
      index[i] = rest == 0 ? 0 : rest % axes_[i].size;
      rest = rest == 0 ? 0 : rest / axes_[i].size;
      to += index[i] * axes_[i].to;
      from += index[i] * axes_[i].from;
    }
    for (int64_t position = begin; position < end; ++position) {
      visit(index, to, from);
      for (int i = 0; i < rank_; ++i) {
        const int64_t step = index[i] + 1 < axes_[i].size ? 1 : -index[i];
        index[i] += step;
        to += step * axes_[i].to;
        from += step * axes_[i].from;
        if (step == 1) break;
      }
    }
  }

  const int64_t bytes_;
  std::byte* to_;
  const std::byte* from_;
  int rank_ = 0;
  CopyAxis axes_[kMaxAxes];
};

}  // namespace

void StridedCopy(ThreadPool& pool, size_t element_size, absl::Span<const int64_t> dims, void* to,
                 absl::Span<const int64_t> to_strides, const void* from,
                 absl::Span<const int64_t> from_strides) {
  if (std::find(dims.begin(), dims.end(), 0) != dims.end()) return;
  CopyPlan plan(element_size, to, from);
  for (size_t i = dims.size(); i-- > 0;) plan.Add({dims[i], to_strides[i], from_strides[i]});
  plan.Run(pool);
}

}  // namespace ug::cpu
