#include "core/tensor/shape.h"

#include <algorithm>

#include "absl/strings/str_cat.h"

namespace ug {
namespace {

bool HoldsNothing(const TensorSpec& list) {
  return list.element && list.element->value.dtype == DType::kInvalid;
}

}  // namespace

Shape Shape::Unknown(int64_t rank) {
  Shape shape;
  shape.ranked_ = rank >= 0;
  // One axis past the limit is enough for WithinLimits to refuse the shape.
  shape.dims_.assign(std::clamp<int64_t>(rank, 0, kMaxRank + 1), kUnknown);
  return shape;
}

bool Shape::WithinLimits() const {
  int64_t size = 1;
  for (const int64_t dim : dims_) {
    if (dim < kUnknown) return false;
    if (dim > 0 && (__builtin_mul_overflow(size, dim, &size) || size > kMaxElements)) return false;
  }
  return dims_.size() <= kMaxRank;
}

bool Shape::Covers(const Shape& other) const {
  if (!ranked_) return true;
  if (other.rank() != rank()) return false;
  for (int i = 0; i < rank(); ++i) {
    if (dims_[i] != kUnknown && dims_[i] != other.dims_[i]) return false;
  }
  return true;
}

std::optional<int64_t> Unify(int64_t a, int64_t b) {
  if (a == kUnknown) return b;
  if (b == kUnknown || a == b) return a;
  return std::nullopt;
}

std::optional<Shape> Unify(const Shape& a, const Shape& b) {
  if (!a.ranked()) return b;
  if (!b.ranked()) return a;
  if (a.rank() != b.rank()) return std::nullopt;
  Dims dims;
  for (int i = 0; i < a.rank(); ++i) {
    const std::optional<int64_t> dim = Unify(a[i], b[i]);
    if (!dim) return std::nullopt;
    dims.push_back(*dim);
  }
  return dims;
}

Shape Relax(const Shape& a, const Shape& b) {
  if (!a.ranked() || a.rank() != b.rank()) return Shape::Unknown();
  Dims dims;
  for (int i = 0; i < a.rank(); ++i) dims.push_back(a[i] == b[i] ? a[i] : kUnknown);
  return dims;
}

std::optional<Shape> Broadcast(const Shape& a, const Shape& b) {
  if (!a.ranked() || !b.ranked()) return Shape::Unknown();
  const int rank = std::max(a.rank(), b.rank());
  Dims dims(rank);
  for (int back = 1; back <= rank; ++back) {
    const int64_t x = back <= a.rank() ? a[-back] : 1;
    const int64_t y = back <= b.rank() ? b[-back] : 1;
    const std::optional<int64_t> dim = x == 1 ? y : y == 1 ? x : Unify(x, y);
    if (!dim) return std::nullopt;
    dims[rank - back] = *dim;
  }
  return dims;
}

Dims StridesOf(DimSpan dims) {
  Dims strides(dims.size(), 1);
  for (int i = static_cast<int>(dims.size()) - 1; i > 0; --i) strides[i - 1] = strides[i] * dims[i];
  return strides;
}

TensorSpec TensorSpec::ListOf(TensorSpec element, int64_t length) {
  return {DType::kVariant, {}, Share(std::move(element)), length};
}

bool TensorSpec::Covers(const TensorSpec& other) const {
  if (dtype != other.dtype || !shape.Covers(other.shape)) return false;
  if (length != kUnknown && length != other.length) return false;
  if (!element || HoldsNothing(other)) return true;
  return other.element && element->value.Covers(other.element->value);
}

TensorSpec Relax(const TensorSpec& a, const TensorSpec& b) {
  if (a.Covers(b)) return a;
  if (b.Covers(a)) return b;
  TensorSpec both{a.dtype, Relax(a.shape, b.shape), nullptr,
                  a.length == b.length ? a.length : kUnknown};
  if (HoldsNothing(a) || HoldsNothing(b)) {
    both.element = HoldsNothing(a) ? b.element : a.element;
  } else if (a.element && b.element && a.element->value.dtype == b.element->value.dtype) {
    both.element = Share(Relax(a.element->value, b.element->value));
  }
  return both;
}

std::string ToString(DType dtype) { return NameOf(dtype); }

std::string ToString(const Shape& shape) {
  if (!shape.ranked()) return "[*]";
  std::string text = "[";
  for (const int64_t size : shape.dims()) {
    if (text.size() > 1) text += ',';
    text += size == kUnknown ? "?" : std::to_string(size);
  }
  return text + "]";
}

std::string ToString(const TensorSpec& spec) {
  if (spec.dtype != DType::kVariant) return NameOf(spec.dtype) + ToString(spec.shape);
  if (!spec.element) return "list";
  return HoldsNothing(spec) ? "empty list" : "list of " + ToString(spec.element->value);
}

}  // namespace ug
