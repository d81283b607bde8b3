#include "core/ops/geometry/moments.h"

#include <algorithm>
#include <cmath>

#include "core/context/algebra.h"

namespace ug {
namespace {

template <OpName name>
Expr Over(const Expr& x, const Expr& axes) {
  return Apply<name>({x, axes}, {{"keep_dims", true}});
}

Expr RefuseAsNoFloat(const Expr& x) {
  return x.emitter().Fail(
      InvalidArgument("only floats can be normalised, and this is ", x.dtype()));
}

}  // namespace

// A float times 1 - u, where u is the unit roundoff, is the float below it, and the gap between
// them is a power of two.
Expr InversePower(const Expr& size) {
  if (!IsFloat(size.dtype())) return RefuseAsNoFloat(size);
  const DTypeInfo& info = InfoOf(size.dtype());
  const double roundoff = info.epsilon() / 2, normal = info.smallest_normal();
  // Within these bounds the gap and the result are normal numbers.
  const Expr bounded =
      Minimum(Maximum(size, ScalarLike(size, normal / roundoff)), ScalarLike(size, 1 / normal));
  return roundoff / (bounded - bounded * (1 - roundoff));
}

Expr ScaleToOrdinary(const Expr& size) {
  if (!IsFloat(size.dtype())) return RefuseAsNoFloat(size);
  const double ordinary = std::ldexp(1.0, (InfoOf(size.dtype()).max_exponent() + 1) / 4);
  return InversePower(
      size / Minimum(Maximum(size, ScalarLike(size, 1 / ordinary)), ScalarLike(size, ordinary)));
}

Moments::Moments(const Expr& x, const Expr& axes, double epsilon, Expr (*scale_for)(const Expr&))
    : epsilon_(epsilon) {
  const Expr fixed = StopGradient(x);
  const Expr high = Over<"Max">(fixed, axes), low = Over<"Min">(fixed, axes);
  // The point of [low, high] that is nearest to 0. Subtracting it makes no element larger.
  origin_ = Maximum(low, Minimum(high, ScalarLike(x, 0)));
  const Expr reach = Maximum(high - origin_, origin_ - low);
  scale_ = scale_for(Maximum(reach, ScalarLike(x, std::sqrt(std::max(epsilon, 0.0)))));
  const Expr scaled = (x - origin_) * scale_;
  mean_ = Over<"Mean">(scaled, axes);
  deviations_ = scaled - mean_;
  variance_ = Over<"Mean">(Square(deviations_), axes);
}

Expr Moments::Mean() const { return origin_ + mean_ / scale_; }

Expr Moments::Variance() const { return variance_ / scale_ / scale_; }

Expr Moments::Normaliser() const {
  const Expr sum = variance_ + epsilon_ * scale_ * scale_;
  // After the scaling it is far above this floor, which shows a tape that the root is not steep.
  return Rsqrt(epsilon_ > 0 ? Maximum(sum, ScalarLike(sum, 1e-22)) : sum);
}

}  // namespace ug
