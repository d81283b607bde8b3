#include "backends/cpu/compiler/scalar/algebra.h"

#include <bit>

#include "backends/cpu/routines/copy.h"
#include "core/ops/geometry/sizes.h"

namespace ug::scalar {

Dims Positions(const Layout& layout, DimSpan dims) {
  Dims positions = {layout.offset};
  for (size_t axis = 0; axis < dims.size(); ++axis) {
    Dims finer;
    for (const int64_t start : positions) {
      for (int64_t i = 0; i < dims[axis]; ++i) finer.push_back(start + i * layout.strides[axis]);
    }
    positions = std::move(finer);
  }
  return positions;
}

Cells Picked(CellSpan cells, DimSpan positions) {
  Cells picked;
  for (const int64_t position : positions) picked.push_back(cells[position]);
  return picked;
}

void Put(Cells& cells, DimSpan positions, CellSpan values) {
  for (size_t i = 0; i < positions.size(); ++i) cells[positions[i]] = values[i];
}

Cells Spread(CellSpan cells, const Shape& from, const Shape& to) {
  if (to.size() == 0) return {};
  return Picked(cells, Positions({0, BroadcastStrides(from.dims(), to.rank())}, to.dims()));
}

Cells ReduceAxis(CellWriter& writer, Reduction reduction, DType dtype, Cells cells, DimSpan dims,
                 int axis) {
  const char* const logical = reduction == Reduction::kMax ? "LogicalOr" : "LogicalAnd";
  const cpu::Primitive combine = dtype == DType::kBool ? cpu::FindPrimitive(logical, dtype)
                                                       : cpu::FindCombiner(reduction, dtype);
  const int64_t outer = ug::Product(dims.first(axis)), inner = ug::Product(dims.subspan(axis + 1));
  // Each step folds the terms beyond a power of two onto the first, which keeps packets whole.
  for (int64_t terms = dims[axis]; terms > 1;) {
    const auto kept = static_cast<int64_t>(std::bit_floor<uint64_t>(terms - 1));
    const Dims strides = {terms * inner, 1}, folded = {outer, (terms - kept) * inner};
    const Dims first = Positions({0, strides}, folded);
    const Cells both = writer.Map(combine, Picked(cells, first),
                                  Picked(cells, Positions({kept * inner, strides}, folded)));
    Put(cells, first, both);
    cells = Picked(cells, Positions({0, strides}, {outer, kept * inner}));
    terms = kept;
  }
  return cells;
}

Cells Product(CellWriter& writer, DType dtype, const Factor& a, const Factor& b,
              const Shape& result) {
  const int64_t terms = a.shape[a.transposed ? -2 : -1];
  Cells sums(result.size(), kZeroCell);
  if (sums.empty() || terms == 0) return sums;
  // Both factors over the axes of the result, and then that of the terms.
  const auto strides_of = [&](const Factor& factor, bool left) {
    Dims strides = BroadcastStrides(factor.shape.dims(), result.rank());
    const auto last = strides.end() - 1;
    if (factor.transposed) std::swap(last[-1], last[0]);
    strides.push_back(std::exchange(last[left ? 0 : -1], 0));
    return strides;
  };
  const Dims in_a = strides_of(a, true), in_b = strides_of(b, false);

  // Where the terms lie side by side and the sums do not, whole packets of terms are multiplied.
  const bool along_terms =
      in_a.back() == 1 && in_b.back() == 1 && (result[-2] == 1 || result[-1] == 1);
  if (along_terms && !writer.batched() && (terms >= writer.width() || result.size() == 1)) {
    const Dims dims = Join(result.dims(), {terms});
    return ReduceAxis(writer, Reduction::kSum, dtype,
                      writer.Map("Mul", dtype, Picked(a.cells, Positions({0, in_a}, dims)),
                                 Picked(b.cells, Positions({0, in_b}, dims))),
                      dims, result.rank());
  }

  // Few sums would wait on one another, so their terms are dealt out to several partial ones.
  constexpr int64_t kLongestChain = 8;
  const int64_t parts = writer.batched() ? 1 : (terms + kLongestChain - 1) / kLongestChain;
  Cells partial;
  for (int64_t part = 0; part < parts; ++part) {
    for (int64_t term = part; term < terms; term += parts) {
      const Cells x = Picked(a.cells, Positions({term * in_a.back(), in_a}, result.dims()));
      const Cells y = Picked(b.cells, Positions({term * in_b.back(), in_b}, result.dims()));
      sums = writer.MulAdd(dtype, x, y, term == part ? Cells(x.size(), kZeroCell) : sums);
    }
    partial.insert(partial.end(), sums.begin(), sums.end());
  }
  return ReduceAxis(writer, Reduction::kSum, dtype, std::move(partial), {parts, result.size()}, 0);
}

}  // namespace ug::scalar
