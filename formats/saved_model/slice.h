// A box within a tensor. A checkpoint may hold a tensor as several, and a variable may be one.

#ifndef UNIGRAD_FORMATS_SAVED_MODEL_SLICE_H_
#define UNIGRAD_FORMATS_SAVED_MODEL_SLICE_H_

#include <optional>
#include <string>
#include <string_view>

#include "core/tensor/tensor.h"

namespace ug::saved_model {

struct Box {
  // From RestoreV2's "10 4 0,5:-": the whole shape, then each axis's start and length or a dash.
  // Nothing unless that is a box within `whole`. Empty text is all of it.
  static std::optional<Box> Parse(std::string_view text, const Shape& whole);

  // Its shape, or nothing if it does not lie within `whole`.
  std::optional<Shape> ShapeWithin(const Shape& whole) const;
  // The key under which a checkpoint holds this part of the tensor `name`.
  std::string Key(std::string_view name) const;

  // These two are for a box that lies within `whole`. The second changes the elements of that.
  TensorRef CutFrom(const TensorRef& whole) const;
  void Paste(const Tensor& part, Tensor& whole) const;

  Dims starts;
  Dims lengths;  // -1 for a whole axis.
};

}  // namespace ug::saved_model

#endif  // UNIGRAD_FORMATS_SAVED_MODEL_SLICE_H_
