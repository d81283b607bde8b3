#include "core/training/initializers.h"

#include <algorithm>
#include <cmath>

#include "core/context/algebra.h"

namespace ug {
namespace {

// The number of weights for each index of an axis. A vector's length is both of its fans.
double WeightsPer(const Shape& shape, int axis) {
  const int64_t size = std::max<int64_t>(shape.size(), 1);
  return static_cast<double>(shape.rank() < 2 || shape.size() == 0 ? size : size / shape[axis]);
}

double FanIn(const Shape& shape) { return WeightsPer(shape, -1); }
double FanOut(const Shape& shape) { return WeightsPer(shape, -2); }

}  // namespace

Distribution Distribution::WithVariance(Family family, double variance) {
  if (family == Family::kNormal) return {family, 0, std::sqrt(variance)};
  const double limit = std::sqrt(3 * variance);
  return {family, -limit, 2 * limit};
}

double GlorotVariance(const Shape& shape) { return 2 / (FanIn(shape) + FanOut(shape)); }

double HeVariance(const Shape& shape) { return 2 / FanIn(shape); }

StatusOr<TensorRef> Draw(Context& context, const Distribution& distribution, const TensorSpec& spec,
                         int64_t seed) {
  Emitter e(context);
  const Op op(distribution.family == Distribution::Family::kNormal
                  ? Def<"StatelessRandomNormal">()
                  : Def<"StatelessRandomUniform">(),
              {{"dtype", ComputesIn(spec.dtype)}});
  const Expr draws = e.Apply(op, {e.Ints(spec.shape.dims()), e.Ints({seed, 0})});
  TensorRef weights = Cast(draws * distribution.scale + distribution.offset, spec.dtype).ref();
  UG_RETURN_IF_ERROR(e.status());
  return weights;
}

}  // namespace ug
