// Initial weights, as pure functions of a seed.

#ifndef UNIGRAD_CORE_TRAINING_INITIALIZERS_H_
#define UNIGRAD_CORE_TRAINING_INITIALIZERS_H_

#include "core/context/context.h"

namespace ug {

// offset + scale * draws, where the draws are standard normal, or even over [0, 1).
struct Distribution {
  enum class Family { kUniform, kNormal };

  static Distribution WithVariance(Family family, double variance);  // The mean is 0.

  Family family;
  double offset;
  double scale;
};

// For weights of shape [..., inputs, outputs], whose leading axes are a filter's window.
double GlorotVariance(const Shape& shape);
double HeVariance(const Shape& shape);

StatusOr<TensorRef> Draw(Context& context, const Distribution& distribution, const TensorSpec& spec,
                         int64_t seed);

}  // namespace ug

#endif  // UNIGRAD_CORE_TRAINING_INITIALIZERS_H_
