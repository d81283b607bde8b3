// Shapes, possibly only partly known, and the static description of a tensor.

#ifndef UNIGRAD_CORE_TENSOR_SHAPE_H_
#define UNIGRAD_CORE_TENSOR_SHAPE_H_

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>

#include "core/base/dims.h"
#include "core/tensor/dtype.h"
#include "core/tensor/ref.h"

namespace ug {

inline constexpr int64_t kUnknown = -1;
inline constexpr int kMaxRank = 32;
// Keeps every count of elements or bytes far from overflow.
inline constexpr int64_t kMaxElements = int64_t{1} << 48;

class Shape {
 public:
  Shape() = default;  // A scalar.
  Shape(std::initializer_list<int64_t> dims) : dims_(dims) {}
  Shape(Dims dims) : dims_(std::move(dims)) {}
  explicit Shape(DimSpan dims) : dims_(dims.begin(), dims.end()) {}

  // Unknown sizes, and an unknown rank too if `rank` is kUnknown.
  static Shape Unknown(int64_t rank = kUnknown);

  bool ranked() const { return ranked_; }
  int rank() const { return ranked_ ? static_cast<int>(dims_.size()) : kUnknown; }
  // Empty for an unknown rank.
  const Dims& dims() const { return dims_; }
  // A negative axis counts from the end. kUnknown for an unknown rank.
  int64_t operator[](int64_t axis) const {
    return ranked_ ? dims_[axis < 0 ? axis + dims_.size() : axis] : kUnknown;
  }

  // The number of elements, or kUnknown unless the shape is known in full.
  int64_t size() const {
    uint64_t size = 1;
    for (const int64_t dim : dims_) {
      if (dim < 0) return kUnknown;
      size *= dim;
    }
    return ranked_ ? static_cast<int64_t>(size) : kUnknown;
  }
  bool known() const { return size() != kUnknown; }
  // Whether the rank is `rank` or unknown.
  bool MayHaveRank(int rank) const { return !ranked_ || dims_.size() == rank; }
  // Whether the rank and the product of the known, non-zero sizes are within the limits.
  bool WithinLimits() const;
  // Whether every tensor that `other` describes is described by this shape too.
  bool Covers(const Shape& other) const;

  friend bool operator==(const Shape& a, const Shape& b) {
    if (a.ranked_ != b.ranked_ || a.dims_.size() != b.dims_.size()) return false;
    for (size_t i = 0; i < a.dims_.size(); ++i) {
      if (a.dims_[i] != b.dims_[i]) return false;
    }
    return true;
  }

 private:
  Dims dims_;
  bool ranked_ = true;
};

// What two descriptions of one size or shape say together; nothing if they contradict each other.
std::optional<int64_t> Unify(int64_t a, int64_t b);
std::optional<Shape> Unify(const Shape& a, const Shape& b);
// The most exact shape that covers both.
Shape Relax(const Shape& a, const Shape& b);
// NumPy's broadcasting; nothing if the shapes cannot be broadcast.
std::optional<Shape> Broadcast(const Shape& a, const Shape& b);
// Row-major strides, in elements.
Dims StridesOf(DimSpan dims);

// All that is known of a tensor before it is computed.
struct TensorSpec {
  DType dtype = DType::kInvalid;
  Shape shape;
  // For a list: covers every element that it holds. Null if nothing is known of them; of dtype
  // kInvalid if it holds none.
  Shared<TensorSpec> element;
  int64_t length = kUnknown;  // For a list whose length is fixed.

  // A list whose elements `element` covers.
  static TensorSpec ListOf(TensorSpec element, int64_t length = kUnknown);
  static TensorSpec EmptyList() { return ListOf({}); }

  // A dense tensor whose shape is known in full.
  bool is_static() const { return dtype != DType::kVariant && shape.known(); }
  bool Covers(const TensorSpec& other) const;

  friend bool operator==(const TensorSpec& a, const TensorSpec& b) {
    return a.dtype == b.dtype && a.shape == b.shape && a.length == b.length &&
           (a.element == b.element ||
            (a.element && b.element && a.element->value == b.element->value));
  }
};

// The most exact spec that covers both, which must agree on the dtype.
TensorSpec Relax(const TensorSpec& a, const TensorSpec& b);

// "float32", "[2,?]" ("[*]" for an unknown rank) and "float32[2,?]".
std::string ToString(DType dtype);
std::string ToString(const Shape& shape);
std::string ToString(const TensorSpec& spec);

}  // namespace ug

#endif  // UNIGRAD_CORE_TENSOR_SHAPE_H_
