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

Status PassOn(Inference& s, int count) {
  for (int i = 0; i < count; ++i) {
    const Tensor* value = s.inputs()[i]->value();
    const bool known = value != nullptr && s.spec(i).is_static();
    UG_RETURN_IF_ERROR(known ? s.OutputValue(value->Alias()) : s.Output(s.spec(i)));
  }
  return OkStatus();
}

StatusOr<Shape> CommonShape(const Inference& s) {
  if (std::optional<Shape> both = Unify(s.shape(0), s.shape(1))) return *std::move(both);
  return s.Error("shapes differ: ", s.name(0), " is ", s.shape(0), ", ", s.name(1), " is ",
                 s.shape(1));
}

StatusOr<Shape> CommonShapeOfList(const Inference& s) {
  Shape shape = s.shape(0);
  for (int i = 1; i < s.num_inputs(); ++i) {
    if (shape == s.shape(i)) continue;
    std::optional<Shape> both = Unify(shape, s.shape(i));
    if (!both) {
      return s.Error("shapes differ: ", s.name(i), "[", i, "] is ", s.shape(i),
                     ", those before it are ", shape);
    }
    shape = *std::move(both);
  }
  return shape;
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

}  // namespace ug
