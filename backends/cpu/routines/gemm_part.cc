#include "backends/cpu/routines/gemm_part.h"

#include <algorithm>

#include "core/platform/interruption.h"

namespace ug::cpu {
namespace {

constexpr int64_t kBlockRows = 16 * kTileRows;
constexpr int64_t kBlockTerms = 512;
constexpr int64_t kNarrowBytes = 512;           // Rows of `b` this close are as good as packed.
constexpr int64_t kFirstLevelBytes = 16 << 10;  // What an operand may take of the nearest cache.

template <typename T>
MatrixView<T> From(const MatrixView<T>& view, int64_t i, int64_t j) {
  return {view.data + i * view.row_stride + j * view.column_stride, view.row_stride,
          view.column_stride};
}

template <typename T>
MatrixView<T> Transposed(const MatrixView<T>& view) {
  return {view.data, view.column_stride, view.row_stride};
}

template <typename T>
GemmOutput<T> From(GemmOutput<T> c, int64_t i, int64_t j) {
  c.data += i * c.stride + j;
  if (c.addend != nullptr) c.addend += i * c.addend_stride + j;
  if (c.bias != nullptr) c.bias += j;
  if (c.mask != nullptr) c.mask += i * c.mask_stride + j;
  return c;
}

// The steps for one block of terms: the first adds the inputs, the last applies what is not linear.
template <typename T>
GemmOutput<T> StepsFor(GemmOutput<T> c, bool first, bool last) {
  if (!first) {
    c.addend = c.data;
    c.addend_stride = c.stride;
    c.bias = nullptr;
  }
  if (!last) {
    c.relu = false;
    c.mask = nullptr;
  }
  return c;
}

template <typename T>
Block Contiguous(const MatrixView<T>& view, int64_t rows, int64_t columns) {
  Block copy(rows * columns * sizeof(T));
  for (int64_t i = 0; i < rows; ++i) {
    for (int64_t j = 0; j < columns; ++j) copy.data<T>()[i * columns + j] = *From(view, i, j).data;
  }
  return copy;
}

// The size of the fewest equal pieces of `size`, in multiples of `unit`, that are at most `limit`.
int64_t EvenPiece(int64_t size, int64_t limit, int64_t unit) {
  return size <= limit ? size : AlignUp(DivideUp(size, DivideUp(size, limit)), unit);
}

// Rows from `p` and columns from `j` of a packed [k,n] matrix.
template <typename T>
Panels<T> PackedPanels(const GemmRoutines<T>& routines, const T* packed, int64_t k, int64_t n,
                       int64_t p, int64_t j) {
  const int64_t whole = n & -routines.panel, edge = AlignUp(n - whole, routines.lanes);
  return {packed + j * k + p * routines.panel, routines.panel, routines.panel * k,
          packed + whole * k + p * edge, edge};
}

// The general method. A block of `b` stays in the second-level cache while the rows of `a` go by,
// each few of which stay in the first-level cache while they meet all of its panels.
template <typename T>
class TiledProduct {
 public:
  TiledProduct(const Gemm<T>& gemm, const GemmBlock& part, int64_t terms)
      : gemm_(gemm), part_(part), width_(part.columns) {
    // In place, the rows of a wide `b` defeat the prefetcher and compete for cache sets, and
    // unaligned ones straddle cache lines. A copy pays once enough tiles read it.
    const MatrixView<T>& b = gemm.b;
    const bool wide = b.row_stride * sizeof(T) > kNarrowBytes && !IsSmall(terms, part.columns);
    const auto start = reinterpret_cast<uintptr_t>(b.data) / sizeof(T);
    const bool aligned = ((start | b.row_stride) & (routines_.lanes - 1)) == 0;
    const int64_t few = routines_.lanes * sizeof(T) / 2;
    pack_b_ =
        b.column_stride != 1 || part.rows > (wide || !aligned ? few : routines_.rows_in_place);

    // A transposed `a` takes a cache line for each term. That is worth a copy if several panels
    // read it and the lines do not stay in the nearest cache, as happens soon if they share its
    // sets.
    const int64_t a_bytes = gemm.a.column_stride * sizeof(T);
    const bool scattered = gemm.a_rows == nullptr && gemm.a.row_stride == 1 && a_bytes > 128;
    const bool crowded = scattered && a_bytes % 1024 == 0;
    const int64_t panels = DivideUp(width_, routines_.panel);
    pack_a_ = crowded ? panels > 1 && terms > 16
                      : scattered && panels > 2 && std::min(terms, kBlockTerms) * panels >= 512;

    int64_t deepest = pack_a_ ? kBlockTerms / 2 : kBlockTerms;
    if (crowded && !pack_a_) deepest = a_bytes % 4096 == 0 ? 32 : 64;
    // A wide `b` that is left in place is read a few rows at a time, along their whole length.
    if (wide && !pack_b_ && gemm.packed_b == nullptr) {
      const bool cached = terms * width_ * sizeof(T) <= routines_.cache_bytes;
      deepest = std::min<int64_t>(deepest, cached ? 64 : few);
    }
    depth_ = EvenPiece(terms, std::max<int64_t>(deepest, 16), 16);
    if (depth_ * width_ * sizeof(T) > routines_.cache_bytes) {
      const int64_t fits = routines_.cache_bytes / (depth_ * sizeof(T));
      width_ = EvenPiece(part.columns, fits & -routines_.panel, routines_.panel);
    }
  }

  void Run(int64_t first_term, int64_t terms) {
    const int64_t row_end = part_.row + part_.rows, column_end = part_.column + part_.columns;
    const int64_t term_end = first_term + terms;
    TileJob<T> job;
    for (int64_t j = part_.column; j < column_end; j += width_) {
      job.n = std::min(width_, column_end - j);
      for (int64_t p = first_term; p < term_end; p += job.k) {
        job.k = std::min(depth_, term_end - p);
        // Only the last rows of a ragged `b` have to be copied: see PanelsOf.
        const bool ragged = !pack_b_ && gemm_.packed_b == nullptr && job.n % routines_.lanes != 0;
        if (ragged && p + job.k == gemm_.k && job.k > 128) job.k -= 16;
        const bool last = p + job.k == term_end;
        job.b = PanelsOf(p, j, job.k, job.n);
        job.prefetch_b = !IsSmall(job.k, job.n) && job.b.row_stride * sizeof(T) <= kNarrowBytes;
        for (int64_t i = part_.row; i < row_end; i += kBlockRows) {
          job.m = std::min(kBlockRows, row_end - i);
          if (ShouldStop(job.m * job.n * (job.k + 4) / 16)) return;
          SetA(i, p, job);
          job.c = StepsFor(From(gemm_.c, i, j), p == first_term, last);
          routines_.multiply(job);
        }
      }
    }
  }

 private:
  static bool IsSmall(int64_t k, int64_t n) { return k * n * sizeof(T) <= kFirstLevelBytes; }

  static T* Reserve(Block& scratch, int64_t elements) {
    if (scratch.bytes() < elements * sizeof(T)) scratch = Block{elements * sizeof(T)};
    return scratch.data<T>();
  }

  void SetA(int64_t i, int64_t p, TileJob<T>& job) {
    if (gemm_.a_rows != nullptr) {
      job.a = gemm_.a;
      job.a_rows = gemm_.a_rows + i;
      job.a_columns = gemm_.a_columns + p;
      return;
    }
    job.a = From(gemm_.a, i, p);
    job.a_rows = job.a_columns = nullptr;
    if (!pack_a_) return;
    // The extra cache line keeps the strips from competing for the same cache sets.
    const int64_t stride = AlignUp(kTileRows * job.k, 32) + 16;
    T* strips = Reserve(a_scratch_, kBlockRows / kTileRows * stride);
    routines_.pack_strips(job.a, job.m, job.k, strips, stride);
    for (int r = 0; r < job.m; ++r) strip_rows_[r] = r / kTileRows * stride + r % kTileRows;
    job.a = {strips, 1, kTileRows};
    job.a_rows = strip_rows_;
  }

  Panels<T> PanelsOf(int64_t p, int64_t j, int64_t k, int64_t n) {
    if (gemm_.packed_b != nullptr) {
      return PackedPanels(routines_, gemm_.packed_b, gemm_.k, gemm_.n, p, j);
    }
    const MatrixView<T> b = From(gemm_.b, p, j);
    const auto pack_from = [&](int64_t first) {
      T* packed = Reserve(b_scratch_, k * AlignUp(n - first, routines_.lanes));
      routines_.pack_panels(From(b, 0, first), k, n - first, packed);
      return PackedPanels<T>(routines_, packed, k, n - first, 0, 0);
    };
    if (pack_b_) return pack_from(0);
    const int64_t whole = n & -routines_.panel;
    Panels<T> panels = {b.data, b.row_stride, routines_.panel, b.data + whole, b.row_stride};
    // The last vector of a row may run on into the next, whose elements reach no sum that is kept.
    const bool followed = b.row_stride == gemm_.n && (gemm_.k - p - k) * gemm_.n >= routines_.lanes;
    if ((n & (routines_.lanes - 1)) != 0 && !followed) {
      const Panels<T> padded = pack_from(whole);
      panels.edge = padded.edge;
      panels.edge_stride = padded.edge_stride;
    }
    return panels;
  }

  const GemmRoutines<T>& routines_ = ActiveGemmRoutines<T>();
  const Gemm<T>& gemm_;
  const GemmBlock& part_;
  int64_t depth_, width_;  // The size of a block of `b`.
  bool pack_a_, pack_b_;
  Block a_scratch_, b_scratch_;
  int64_t strip_rows_[kBlockRows];
};

// With few rows or columns, tiles would waste their lanes, or spend their time on transposing `b`.
// Dot products along the contiguous rows of the larger operand do neither.
template <typename T>
bool TryDots(const Gemm<T>& gemm, const GemmBlock& part, const MatrixView<T>& a,
             const MatrixView<T>& b, int64_t k) {
  const GemmRoutines<T>& routines = ActiveGemmRoutines<T>();
  const int64_t m = part.rows, n = part.columns;
  const bool few_columns = n <= m;
  const MatrixView<T> x = few_columns ? a : Transposed(b);
  MatrixView<T> y = few_columns ? Transposed(b) : a;
  const int64_t many = std::max(m, n), few = std::min(m, n);
  if (2 * few > routines.lanes || k < 16 * (few == 1 ? 1 : few + 1) || x.column_stride != 1)
    return false;
  Block y_copy;
  if (y.column_stride != 1) {
    if (many < 4 * few) return false;
    y_copy = Contiguous(y, few, k);
    y = {y_copy.data<T>(), k, 1};
  }
  const Block sums(m * n * sizeof(T));
  routines.dots({k, x.data, many, x.row_stride, few_columns ? n : 1, y.data, few, y.row_stride,
                 few_columns ? 1 : n, sums.data<T>()});
  FinishPart(gemm, part, sums.data<T>(), 1, n);
  return true;
}

// The transposed product, b' a', fills the lanes where there are few columns and `a` is transposed.
// Where there are few rows and `b` is transposed, it transposes `a` and the result in place of `b`.
template <typename T>
bool TryTransposed(const Gemm<T>& gemm, const GemmBlock& part, const MatrixView<T>& a,
                   const MatrixView<T>& b, int64_t k) {
  const GemmRoutines<T>& routines = ActiveGemmRoutines<T>();
  const int64_t m = part.rows, n = part.columns, lanes = routines.lanes;
  const bool narrow = n < lanes && m >= lanes && k >= 4 * n && a.row_stride == 1;
  const int64_t pitch = AlignUp(m, lanes);
  // In transposed elements: the two copies, and the arithmetic in unused lanes.
  const bool low = b.column_stride != 1 && b.row_stride == 1 && m <= 128 &&
                   2 * pitch * (k + 3 * n) + (pitch - m) * n / lanes * k < n * k;
  if (!narrow && !low) return false;
  const Block sums(n * pitch * sizeof(T));
  const Gemm<T> transposed = {n, m, k, Transposed(b), Transposed(a), {sums.data<T>(), pitch}};
  const GemmBlock all = {0, n, 0, m};
  TiledProduct<T>(transposed, all, k).Run(0, k);
  if (n == 1) {
    FinishPart(gemm, part, sums.data<T>(), 1, 1);
    return true;
  }
  const Block rows(m * std::min(AlignUp(n, lanes), routines.panel) * sizeof(T));
  for (int64_t j = 0; j < n; j += routines.panel) {
    const int64_t width = std::min(routines.panel, n - j);
    routines.pack_panels({sums.data<T>() + j * pitch, 1, pitch}, m, width, rows.data<T>());
    FinishPart(gemm, {part.row, m, part.column + j, width}, rows.data<T>(), 1,
               AlignUp(width, lanes));
  }
  return true;
}

}  // namespace

template <typename T>
void MultiplyPart(const Gemm<T>& gemm, const GemmBlock& block, int64_t first_term, int64_t terms) {
  if (terms == 0) {  // The operands may be null. An empty sum equals the single term 0 * 0.
    const T zero = 0;
    const MatrixView<T> zeros = {&zero, 0, 0};
    const Gemm<T> product = {gemm.m, gemm.n, 1, zeros, zeros, gemm.c};
    return TiledProduct<T>(product, block, 1).Run(0, 1);
  }
  if (IsPlain(gemm) && terms >= 16) {
    if (ShouldStop((block.rows + block.columns) * terms / 16)) return;
    const MatrixView<T> a = From(gemm.a, block.row, first_term);
    const MatrixView<T> b = From(gemm.b, first_term, block.column);
    if (TryDots(gemm, block, a, b, terms) || TryTransposed(gemm, block, a, b, terms)) return;
  }
  TiledProduct<T>(gemm, block, terms).Run(first_term, terms);
}

template <typename T>
void FinishPart(const Gemm<T>& gemm, const GemmBlock& block, const T* sums, int64_t count,
                int64_t stride) {
  const GemmOutput<T>& c = gemm.c;
  // A dense column is finished as a row, which fills the lanes.
  if (block.columns == 1 && count == 1 && stride == 1 && c.stride == 1 && c.bias == nullptr &&
      (c.addend == nullptr || c.addend_stride == 1) && (c.mask == nullptr || c.mask_stride == 1)) {
    return ActiveGemmRoutines<T>().finish(sums, 1, 0, 1, block.rows,
                                          From(c, block.row, block.column));
  }
  ActiveGemmRoutines<T>().finish(sums, count, stride, block.rows, block.columns,
                                 From(gemm.c, block.row, block.column));
}

#define UG_INSTANTIATE(T)                                                         \
  template void MultiplyPart(const Gemm<T>&, const GemmBlock&, int64_t, int64_t); \
  template void FinishPart(const Gemm<T>&, const GemmBlock&, const T*, int64_t, int64_t);
UG_INSTANTIATE(float)
UG_INSTANTIATE(double)
UG_INSTANTIATE(int32_t)
UG_INSTANTIATE(int64_t)
#undef UG_INSTANTIATE

}  // namespace ug::cpu
