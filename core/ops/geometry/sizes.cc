#include "core/ops/geometry/sizes.h"

#include <algorithm>

namespace ug {
namespace {

constexpr int64_t kTooLarge = kMaxElements + 1;

}  // namespace

int64_t AddSizes(int64_t a, int64_t b) {
  if (a == kUnknown || b == kUnknown) return kUnknown;
  return std::min(std::min(a, kTooLarge) + std::min(b, kTooLarge), kTooLarge);
}

int64_t MultiplySizes(int64_t a, int64_t b) {
  if (a == 0 || b == 0) return 0;
  if (a == kUnknown || b == kUnknown) return kUnknown;
  int64_t product = 0;
  return __builtin_mul_overflow(a, b, &product) ? kTooLarge : std::min(product, kTooLarge);
}

int64_t Product(DimSpan sizes) {
  int64_t product = 1;
  for (const int64_t size : sizes) product = MultiplySizes(product, size);
  return product;
}

Dims Join(DimSpan first, DimSpan second, DimSpan third) {
  Dims joined;
  for (const DimSpan part : {first, second, third}) {
    for (const int64_t size : part) joined.push_back(size);
  }
  return joined;
}

StatusOr<int64_t> CommonLength(const Inference& s, int first, int last) {
  int64_t length = kUnknown;
  for (int i = first, known = first; i <= last; ++i) {
    UG_RETURN_IF_ERROR(s.RequireRank(i, 1));
    if (s.shape(i)[0] == kUnknown) continue;
    if (!Unify(length, s.shape(i)[0])) {
      return s.Error("lengths differ: ", s.name(known), " is ", s.shape(known), ", ", s.name(i),
                     " is ", s.shape(i));
    }
    length = s.shape(i)[0];
    known = i;
  }
  return length;
}

std::optional<Shape> WithRank(const Shape& shape, int64_t rank) {
  if (!shape.ranked()) return Shape::Unknown(rank);
  if (rank == kUnknown || rank == shape.rank()) return shape;
  return std::nullopt;
}

std::optional<Dims> PartlyKnownSizes(const Inference& s, int count) {
  if (!kIndices.contains(s.dtype(0))) return std::nullopt;
  Dims sizes;
  bool all_known = true;
  for (const Tensor* input : s.inputs().first(count)) {
    const int64_t size = input->shape().size();
    if (size == kUnknown || input->rank() > 1 || sizes.size() + size > kMaxRank) {
      return std::nullopt;
    }
    const Tensor* known = input->value() != nullptr ? input->value() : input->partial_value();
    all_known = all_known && input->value() != nullptr;
    for (int64_t i = 0; i < size; ++i) {
      sizes.push_back(known != nullptr ? std::max(known->IntAt(i), kUnknown) : kUnknown);
    }
  }
  if (all_known) return std::nullopt;
  return sizes;
}

}  // namespace ug
