// Shares products among threads: by batch first, then by rows, columns or terms.

#include "backends/cpu/routines/gemm.h"

#include <algorithm>
#include <bit>
#include <limits>

#include "backends/cpu/routines/gemm_part.h"

namespace ug::cpu {
namespace {

// Longer sums are cut into slices, a second level of blocking, if the partial results are small.
constexpr int64_t kLongSum = 16384;
constexpr int64_t kMaxPartialSums = int64_t{1} << 20;

// Two vector multiply-adds a cycle, plus moving the matrices. Saturates far above any pool's needs.
template <typename T>
int64_t Cycles(int64_t m, int64_t n, int64_t k, double cycles_per_vector_moved = 2) {
  const int lanes_log2 = std::countr_zero<uint64_t>(ActiveGemmRoutines<T>().lanes);
  const double rows = m, columns = n, terms = k;
  const double moved = rows * terms + terms * columns + rows * columns;
  const double scalar_cycles = 0.5 * rows * columns * terms + cycles_per_vector_moved * moved;
  return static_cast<int64_t>(std::min(scalar_cycles, 1e15)) >> lanes_log2;
}

// The size of each task.
struct Split {
  int64_t rows, columns, terms;
};

// Cuts a thread's share into up to four tasks, so that a faster thread can take some over, for as
// long as each still repays packing its own part of `b`, and of an `a` that is transposed.
template <typename T>
Split Subdivide(Split split, bool a_is_transposed) {
  const GemmRoutines<T>& routines = ActiveGemmRoutines<T>();
  const int64_t caution = a_is_transposed ? 2 : 1;
  for (int cut = 0; cut < 2 && Cycles<T>(split.rows, split.columns, split.terms) > 200'000; ++cut) {
    const int64_t b_bytes = split.columns * split.terms * sizeof(T);
    if (b_bytes >= caution * routines.cache_bytes &&
        split.columns >= caution * 4 * routines.panel) {
      split.columns = AlignUp(DivideUp(split.columns, 2), routines.panel);
    } else if (split.rows >= (2 * b_bytes <= routines.cache_bytes ? 256 : 1024)) {
      split.rows = DivideUp(split.rows, 2);
    }
  }
  return split;
}

template <typename T>
Split ChooseSplit(const Gemm<T>& gemm, int threads) {
  constexpr double kMove = 8;  // Operands mostly come from the shared cache or another core.
  const int64_t m = gemm.m, n = gemm.n, k = gemm.k, panel = ActiveGemmRoutines<T>().panel;
  const int64_t most_slices = std::min(kMaxPartialSums / (m * n), k / 16);
  const int64_t slices = std::min(DivideUp(k, kLongSum), most_slices);
  if (slices > 1 && slices >= threads) return {m, n, AlignUp(DivideUp(k, slices), 16)};

  Split best = {m, n, k};
  int64_t least = std::numeric_limits<int64_t>::max();
  const auto consider = [&](const Split& split, int64_t extra_cycles) {
    const int64_t cycles = Cycles<T>(split.rows, split.columns, split.terms, kMove) + extra_cycles;
    if (cycles >= least) return;
    least = cycles;
    best = split;
  };
  for (int down = threads; down >= 1; --down) {
    const int64_t columns = AlignUp(DivideUp(n, threads / down), panel);
    consider({DivideUp(m, down), std::min(columns, n), k}, 0);
  }
  if (threads > 1 && threads <= most_slices) {
    consider({m, n, AlignUp(DivideUp(k, threads), 16)}, threads * Cycles<T>(m, n, 0, kMove));
  }
  return threads > 1 && best.terms == k ? Subdivide<T>(best, gemm.a.row_stride == 1) : best;
}

// Each task sums a slice of the terms into a matrix of its own; they are added in a fixed order.
template <typename T>
void RunInSlices(ThreadPool& pool, const Gemm<T>& gemm, int64_t terms) {
  const int64_t slices = DivideUp(gemm.k, terms), size = gemm.m * gemm.n;
  const GemmBlock all = {0, gemm.m, 0, gemm.n};
  const Block sums(slices * size * sizeof(T));
  pool.Run(slices, [&](int64_t slice) {
    Gemm<T> partial = gemm;
    partial.c = {sums.data<T>() + slice * size, gemm.n};
    MultiplyPart(partial, all, slice * terms, std::min(terms, gemm.k - slice * terms));
  });
  FinishPart(gemm, all, sums.data<T>(), slices, gemm.n);
}

// Runs the product if it has too few steps to repay the set-up of tiles.
template <typename T>
bool TryTiny(const Gemm<T>& gemm) {
  if ((gemm.m | gemm.n | gemm.k) >= 32 || gemm.k == 0 || !IsPlain(gemm)) return false;
  const int64_t passes = gemm.b.column_stride == 1 ? DivideUp(gemm.n, 8) : gemm.n;
  if (gemm.m * passes * (gemm.k + 4) > 160) return false;
  ActiveGemmRoutines<T>().tiny(gemm.m, gemm.n, gemm.k, gemm.a, gemm.b, gemm.c);
  return true;
}

template <typename T>
void RunInBlocks(ThreadPool& pool, const Gemm<T>& gemm, const Split& split) {
  // A thread's tasks lie one under another, where they read the same part of `b`.
  const int64_t down = DivideUp(gemm.m, split.rows);
  pool.Run(down * DivideUp(gemm.n, split.columns), [&](int64_t task) {
    const int64_t i = task % down * split.rows, j = task / down * split.columns;
    const GemmBlock block = {i, std::min(split.rows, gemm.m - i), j,
                             std::min(split.columns, gemm.n - j)};
    MultiplyPart(gemm, block, 0, gemm.k);
  });
}

// A `b` that stays in the threads' caches, whole in each or a band of columns in each, is packed
// once for all. Tasks then cost nothing to start, and can be short enough for threads of unequal
// speed to finish together.
template <typename T>
bool TrySharedPanels(ThreadPool& pool, int threads, Gemm<T> gemm) {
  constexpr int64_t kTaskRows = 8 * kTileRows;
  const GemmRoutines<T>& routines = ActiveGemmRoutines<T>();
  const int64_t b_bytes = gemm.k * gemm.n * sizeof(T);
  const int64_t bands = DivideUp(b_bytes, routines.cache_bytes);
  // Each band reads all of `a`, which a narrow one does not repay.
  const bool fits = bands == 1 || (bands <= threads && gemm.n >= bands * 4 * routines.panel);
  if (threads == 1 || !IsPlain(gemm) || gemm.m < 2 * kTaskRows * threads ||
      gemm.n < routines.panel || gemm.k < 32 || b_bytes < 32 << 10 || !fits) {
    return false;
  }
  const Block packed(PackedSize<T>(gemm.k, gemm.n) * sizeof(T));
  const int64_t cycles_per_panel = 4 * gemm.k * routines.panel / routines.lanes;
  pool.For(DivideUp(gemm.n, routines.panel), cycles_per_panel, [&](int64_t begin, int64_t end) {
    const int64_t j = begin * routines.panel;
    MatrixView<T> columns = gemm.b;
    columns.data += j * columns.column_stride;
    Pack(columns, gemm.k, std::min(end * routines.panel, gemm.n) - j,
         packed.data<T>() + j * gemm.k);
  });
  gemm.packed_b = packed.data<T>();
  const int64_t rows = kTaskRows * DivideUp(gemm.m * bands, 16 * kTaskRows * threads);
  RunInBlocks(pool, gemm, {rows, AlignUp(DivideUp(gemm.n, bands), routines.panel), gemm.k});
  return true;
}

template <typename T>
void RunOne(ThreadPool& pool, int threads, const Gemm<T>& gemm) {
  if (threads == 1 && gemm.k <= kLongSum) {
    return MultiplyPart(gemm, {0, gemm.m, 0, gemm.n}, 0, gemm.k);
  }
  if (TrySharedPanels(pool, threads, gemm)) return;
  const Split split = ChooseSplit(gemm, threads);
  if (split.terms < gemm.k) return RunInSlices(pool, gemm, split.terms);
  RunInBlocks(pool, gemm, split);
}

template <typename T>
void Advance(Gemm<T>& gemm, const GemmAxis& axis, int64_t steps) {
  if (gemm.k > 0) {
    gemm.a.data += steps * axis.a;
    gemm.b.data += steps * axis.b;
  }
  gemm.c.data += steps * axis.c;
  if (gemm.c.addend != nullptr) gemm.c.addend += steps * axis.addend;
  if (gemm.c.mask != nullptr) gemm.c.mask += steps * axis.mask;
}

// Whether the products along `axis` share `b` and lie one under another, and so are one product.
template <typename T>
bool ContinuesRows(const Gemm<T>& gemm, const GemmAxis& axis) {
  const GemmOutput<T>& c = gemm.c;
  return axis.b == 0 && gemm.a_rows == nullptr && axis.a == gemm.m * gemm.a.row_stride &&
         axis.c == gemm.m * c.stride &&
         (c.addend == nullptr || axis.addend == gemm.m * c.addend_stride) &&
         (c.mask == nullptr || axis.mask == gemm.m * c.mask_stride);
}

// Runs the products [begin, end) of a batch, one after another, each on `threads` threads.
template <typename T>
void RunRange(ThreadPool& pool, int threads, const Gemm<T>& first, absl::Span<const GemmAxis> batch,
              int64_t begin, int64_t end) {
  const GemmAxis& inner = batch.back();
  while (begin < end) {
    Gemm<T> gemm = first;
    int64_t rest = begin;
    for (auto axis = batch.rbegin(); axis != batch.rend(); rest /= axis->size, ++axis) {
      Advance(gemm, *axis, rest % axis->size);
    }
    const int64_t stop = std::min(end, begin - begin % inner.size + inner.size);
    for (; begin < stop; ++begin, Advance(gemm, inner, 1)) {
      if (!TryTiny(gemm)) RunOne(pool, threads, gemm);
    }
  }
}

}  // namespace

template <typename T>
void Pack(const MatrixView<T>& b, int64_t k, int64_t n, T* packed) {
  if (k > 0) ActiveGemmRoutines<T>().pack_panels(b, k, n, packed);
}

template <typename T>
int64_t PackedSize(int64_t k, int64_t n) {
  return k * AlignUp(n, ActiveGemmRoutines<T>().lanes);
}

// Few columns or terms have methods of their own, and many rows hardly notice packing for
// themselves.
template <typename T>
bool PackingPays(int64_t m, int64_t n, int64_t k) {
  return m <= 512 && n >= ActiveGemmRoutines<T>().lanes && k >= 16;
}

template <typename T>
void RunGemm(ThreadPool& pool, const Gemm<T>& gemm, absl::Span<const GemmAxis> batch) {
  int64_t count = 1;
  for (const GemmAxis& axis : batch) count *= axis.size;
  if (gemm.m == 0 || gemm.n == 0 || count == 0) return;
  if (count == 1 && TryTiny(gemm)) return;
  if (count > 1 && ContinuesRows(gemm, batch.back())) {
    Gemm<T> taller = gemm;
    taller.m *= batch.back().size;
    return RunGemm(pool, taller, batch.first(batch.size() - 1));
  }
  constexpr int64_t kCallCycles = 100;
  const int64_t cycles = Cycles<T>(gemm.m, gemm.n, gemm.k) + kCallCycles;
  const int threads_each = pool.ThreadsFor(cycles);
  if (count == 1) return RunOne(pool, threads_each, gemm);

  // Whole products go to single threads, except for a remainder that would leave some idle.
  const int threads = pool.ThreadsFor(std::min(1.0 * cycles * count, 1e15));
  const int64_t remainder = count % threads;
  const int64_t whole = remainder < threads_each ? count - remainder : count;
  const int64_t tasks = std::min<int64_t>(whole, threads == 1 ? 1 : 4 * threads);
  pool.Run(tasks, [&](int64_t task) {
    RunRange(pool, 1, gemm, batch, whole * task / tasks, whole * (task + 1) / tasks);
  });
  RunRange(pool, threads_each, gemm, batch, whole, count);
}

template <typename T>
void RunGemm(const Gemm<T>& gemm) {
  ThreadPool caller(1);
  if (gemm.m != 0 && gemm.n != 0 && !TryTiny(gemm)) RunOne(caller, 1, gemm);
}

// NOLINTBEGIN(bugprone-macro-parentheses): T is a type.
#define UG_INSTANTIATE(T)                                                         \
  template void Pack(const MatrixView<T>&, int64_t, int64_t, T*);                 \
  template int64_t PackedSize<T>(int64_t, int64_t);                               \
  template bool PackingPays<T>(int64_t, int64_t, int64_t);                        \
  template void RunGemm(ThreadPool&, const Gemm<T>&, absl::Span<const GemmAxis>); \
  template void RunGemm(const Gemm<T>&);
// NOLINTEND(bugprone-macro-parentheses)
UG_INSTANTIATE(float)
UG_INSTANTIATE(double)
UG_INSTANTIATE(int32_t)
UG_INSTANTIATE(int64_t)
#undef UG_INSTANTIATE

}  // namespace ug::cpu
