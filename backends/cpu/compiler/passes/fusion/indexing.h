// Where the elements of a view lie in the array behind it. It does not depend on the view's shape,
// so a reshape changes nothing.

#ifndef UNIGRAD_BACKENDS_CPU_COMPILER_PASSES_FUSION_INDEXING_H_
#define UNIGRAD_BACKENDS_CPU_COMPILER_PASSES_FUSION_INDEXING_H_

#include <optional>

#include "backends/cpu/fusion/tile_program.h"
#include "core/tensor/layout.h"

namespace ug::fusion {

class Indexing {
 public:
  using StridedAxis = cpu::tiles::StridedAxis;
  // Innermost first. None has size 1, and no two neighbours could be one.
  using Axes = absl::InlinedVector<StridedAxis, 2>;

  // All elements of an array, in order.
  explicit Indexing(int64_t size = 1) { Append({size, 1}); }

  int64_t offset() const { return offset_; }
  const Axes& axes() const { return axes_; }
  bool IsConsecutive() const {
    return axes_.empty() || (axes_.size() == 1 && axes_[0].stride == 1);
  }
  bool IsOneElement() const { return axes_.empty() || (axes_.size() == 1 && axes_[0].stride == 0); }
  // How many times in a row it repeats each element of an array of `size`, if that is all it does.
  // Otherwise 0.
  int64_t RepeatsOf(int64_t size) const;

  // A stride for each of `dims`, if the view is evenly spaced along all of them.
  std::optional<Dims> StridesOver(DimSpan dims) const;
  // What `layout` selects, as an array of shape `to`, from this view seen as one of shape `from`.
  // Nothing unless StridesOver(from) exists.
  std::optional<Indexing> Select(DimSpan from, const Layout& layout, DimSpan to) const;
  // Each element `times` times in a row.
  Indexing Repeated(int64_t times) const;

  friend bool operator==(const Indexing&, const Indexing&) = default;

 private:
  void Append(StridedAxis axis) { cpu::tiles::AppendAxis(axes_, axis); }
  int64_t PositionOf(int64_t element) const;

  int64_t offset_ = 0;
  Axes axes_;
};

}  // namespace ug::fusion

#endif  // UNIGRAD_BACKENDS_CPU_COMPILER_PASSES_FUSION_INDEXING_H_
