// A sum of many products with few terms each, such as the gradient of a loop's weights. Each alone
// would read and write the whole sum for little arithmetic, so their operands are collected in a
// buffer, and multiplied as one long product whenever that is full.

#ifndef UNIGRAD_BACKENDS_CPU_COMPILER_PRODUCTS_DEFERRED_SUM_H_
#define UNIGRAD_BACKENDS_CPU_COMPILER_PRODUCTS_DEFERRED_SUM_H_

#include <optional>

#include "backends/cpu/compiler/products/steps.h"

namespace ug {

struct DeferredSum {
  // Nothing unless `step` is a product that only adds to its addend, and that would gain.
  static std::optional<DeferredSum> Of(const Step* step);

  Ref<const Step> start;   // () -> buffer
  Ref<const Step> add;     // (left, right, sum, buffer) -> sum, buffer
  Ref<const Step> finish;  // (sum, buffer) -> sum
};

}  // namespace ug

#endif  // UNIGRAD_BACKENDS_CPU_COMPILER_PRODUCTS_DEFERRED_SUM_H_
