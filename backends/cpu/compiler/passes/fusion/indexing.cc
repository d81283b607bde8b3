#include "backends/cpu/compiler/passes/fusion/indexing.h"

namespace ug::fusion {

int64_t Indexing::PositionOf(int64_t element) const {
  int64_t position = offset_;
  for (const StridedAxis& axis : axes_) {
    position += element % axis.size * axis.stride;
    element /= axis.size;
  }
  return position;
}

int64_t Indexing::RepeatsOf(int64_t size) const {
  const int64_t times = !axes_.empty() && axes_[0].stride == 0 ? axes_[0].size : 1;
  return *this == Indexing(size).Repeated(times) ? times : 0;
}

std::optional<Dims> Indexing::StridesOver(DimSpan dims) const {
  Dims strides(dims.size(), 0);
  const StridedAxis* next = axes_.data();
  StridedAxis rest = {1, 0};
  for (int i = static_cast<int>(dims.size()) - 1; i >= 0; --i) {
    if (dims[i] == 1) continue;
    if (rest.size == 1) rest = *next++;
    if (rest.size % dims[i] != 0) return std::nullopt;
    strides[i] = rest.stride;
    rest = {rest.size / dims[i], rest.stride * dims[i]};
  }
  return strides;
}

std::optional<Indexing> Indexing::Select(DimSpan from, const Layout& layout, DimSpan to) const {
  if (!StridesOver(from)) return std::nullopt;
  // Each axis of a layout runs along one axis of its source, so the first step tells its stride.
  Indexing part;
  part.offset_ = PositionOf(layout.offset);
  for (int i = static_cast<int>(to.size()) - 1; i >= 0; --i) {
    if (to[i] > 1)
      part.Append({to[i], PositionOf(layout.offset + layout.strides[i]) - part.offset_});
  }
  return part;
}

Indexing Indexing::Repeated(int64_t times) const {
  Indexing repeated;
  repeated.offset_ = offset_;
  repeated.Append({times, 0});
  for (const StridedAxis& axis : axes_) repeated.Append(axis);
  return repeated;
}

}  // namespace ug::fusion
