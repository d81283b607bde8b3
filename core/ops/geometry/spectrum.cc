#include "core/ops/geometry/spectrum.h"

#include "core/context/algebra.h"
#include "core/ops/geometry/vectors.h"

namespace ug {

Expr WithLastSizes(const Expr& x, const std::vector<Expr>& sizes) {
  const int64_t count = std::ssize(sizes);
  bool fits = x.rank() >= count;
  for (int64_t i = 0; fits && i < count; ++i) fits = sizes[i].Ints() == Dims{x.shape()[i - count]};
  if (fits) return x;
  const Expr given = ShapeOf(x), origin = ZerosLike(given);
  const Expr wanted = Joined({Before(given, Plus(RankOf(x), -count)), Vector(sizes)});
  const Expr kept = Minimum(given, wanted);
  return Pad(Slice(x, origin, kept), Apply<"Pack">({origin, wanted - kept}, {{"axis", 1}}));
}

std::vector<Expr> SizesRead(const Expr& input, const Expr& fft_length, int rank) {
  std::vector<Expr> sizes = Entries(fft_length, rank);
  if (IsComplex(input.dtype())) sizes.back() = sizes.back() / 2 + 1;
  return sizes;
}

}  // namespace ug
