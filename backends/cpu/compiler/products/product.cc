#include "backends/cpu/compiler/products/product.h"

#include <algorithm>

namespace ug {
namespace {

// Axes of a tensor that a layout walks through as if they were one.
struct Run {
  int64_t size, dense_stride, stride;
};

// Innermost first.
std::vector<Run> RunsOf(DimSpan dims, DimSpan strides) {
  std::vector<Run> runs;
  int64_t dense_stride = 1;
  for (int i = static_cast<int>(dims.size()) - 1; i >= 0; dense_stride *= dims[i--]) {
    if (dims[i] == 1) continue;
    if (!runs.empty() && strides[i] == runs.back().size * runs.back().stride) {
      runs.back().size *= dims[i];
    } else {
      runs.push_back({dims[i], dense_stride, strides[i]});
    }
  }
  return runs;
}

}  // namespace

Product::Product(const Shape& left, bool transpose_left, const Shape& right, bool transpose_right,
                 const Shape& result) {
  // Takes the axis of each operand, from its end, that the new one runs along, or kNone.
  constexpr int kNone = 0;
  const auto stride = [&](const Shape& shape, int axis) {
    return axis == kNone ? 0 : BroadcastStrides(shape.dims(), result.rank()).end()[axis];
  };
  const auto add = [&](int64_t size, int of_left, int of_right, int of_result) {
    ProductAxis& axis = axes.emplace_back(ProductAxis{size});
    axis.strides[kLeft] = stride(left, of_left);
    axis.strides[kRight] = stride(right, of_right);
    axis.strides[kResult] = stride(result, of_result);
  };
  for (int axis = -result.rank(); axis < -2; ++axis) {
    if (result[axis] > 1) add(result[axis], axis, axis, axis);
  }
  const int left_terms = transpose_left ? -2 : -1, right_terms = transpose_right ? -1 : -2;
  add(result[-2], -3 - left_terms, kNone, -2);
  add(result[-1], kNone, -3 - right_terms, -1);
  add(left[left_terms], left_terms, right_terms, kNone);
}

// Makes two of a batch axis whose steps through the operand pass `stride`: [batch * heads] becomes
// [batch, heads].
void Product::SplitBatchAt(Role role, int64_t stride) {
  for (auto axis = axes.begin(); axis < axes.end() - 3; ++axis) {
    const int64_t step = axis->strides[role];
    if (step == 0 || stride % step != 0) continue;
    const int64_t inner = stride / step;
    if (inner == 1 || inner >= axis->size || axis->size % inner != 0) continue;
    ProductAxis outer = {axis->size / inner, axis->strides};
    for (int64_t& each : outer.strides) each *= inner;
    axis->size = inner;
    axes.insert(axis, outer);
    return;
  }
}

// A position in the dense tensor is a number with a digit for each run. The layout is linear in the
// digits, so an axis keeps a stride as long as it moves one digit, and no digit ever carries.
bool Product::Redirect(Role role, DimSpan dims, const Layout& layout) {
  const std::vector<Run> runs = RunsOf(dims, layout.strides);
  for (const Run& run : runs) SplitBatchAt(role, run.dense_stride);
  const std::vector<ProductAxis> before = axes;
  const int64_t start = std::exchange(offsets[role], layout.offset);
  for (const Run& run : runs) {
    int64_t digit = start / run.dense_stride % run.size;
    offsets[role] += digit * run.stride;
    for (int i = 0; i < axes.size(); ++i) {
      const int64_t stride = before[i].strides[role], step = stride / run.dense_stride;
      if (step == 0 || step >= run.size) continue;
      if (stride % run.dense_stride != 0) return false;
      digit += (axes[i].size - 1) * step;
      axes[i].strides[role] = step * run.stride;
    }
    if (digit >= run.size || run.stride < 0) return false;
  }
  return true;
}

bool Product::Attach(Role role, const Shape& shape, const Shape& result) {
  has[role] = true;
  for (ProductAxis& axis : axes) axis.strides[role] = axis.strides[kResult];
  return Redirect(role, result.dims(), {0, BroadcastStrides(shape.dims(), result.rank())});
}

void Product::SwapSides() {
  std::swap(rows(), columns());
  for (ProductAxis& axis : axes) std::swap(axis.strides[kLeft], axis.strides[kRight]);
  std::swap(offsets[kLeft], offsets[kRight]);
}

bool Product::VariesInBatch(Role role) const {
  return std::any_of(axes.begin(), axes.end() - 3,
                     [&](const ProductAxis& axis) { return axis.strides[role] != 0; });
}

}  // namespace ug
