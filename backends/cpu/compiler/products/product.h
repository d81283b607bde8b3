// A batch of matrix products, with all that is folded into it, as strides through its operands:
//
//   result = mask > 0 ? Relu(alpha * left * right + addend + bias) : 0

#ifndef UNIGRAD_BACKENDS_CPU_COMPILER_PRODUCTS_PRODUCT_H_
#define UNIGRAD_BACKENDS_CPU_COMPILER_PRODUCTS_PRODUCT_H_

#include <array>
#include <cstdint>
#include <vector>

#include "backends/cpu/kernels/kernel.h"

namespace ug {

struct Product {
  // The order of a step's inputs, of which it takes those that it has.
  enum Role { kLeft, kRight, kAddend, kBias, kMask, kResult, kRoles };
  template <typename T>
  using ByRole = std::array<T, kRoles>;

  // How many elements each operand moves for a step along the axis: 0 if its size is 1.
  struct ProductAxis {
    int64_t size = 1;
    ByRole<int64_t> strides = {};
  };

  // Of dense operands, as MatMul and BatchMatMulV2 take them.
  Product(const Shape& left, bool transpose_left, const Shape& right, bool transpose_right,
          const Shape& result);

  ProductAxis& rows() { return axes.end()[-3]; }
  ProductAxis& columns() { return axes.end()[-2]; }
  const ProductAxis& rows() const { return axes.end()[-3]; }
  const ProductAxis& columns() const { return axes.end()[-2]; }
  const ProductAxis& terms() const { return axes.back(); }

  // The operand has been a dense tensor of `dims`; makes it the tensor in which `layout` finds
  // those elements. Returns false, and leaves the product unusable, if no strides can say that.
  bool Redirect(Role role, DimSpan dims, const Layout& layout);

  // Adds an operand, a dense tensor of `shape` that is broadcast against the result, which is a
  // dense tensor of shape `result`. Fails like Redirect.
  bool Attach(Role role, const Shape& shape, const Shape& result);

  // Computes the transpose of each matrix, as right' * left', into the same places.
  void SwapSides();

  bool IsConsecutive(Role role, const ProductAxis& axis) const {
    return axis.size == 1 || axis.strides[role] == 1;
  }

  // Whether the operand differs from one product of the batch to another.
  bool VariesInBatch(Role role) const;

  std::vector<ProductAxis> axes;  // The batch, outermost first; then rows, columns and terms.
  ByRole<int64_t> offsets = {};
  ByRole<bool> has = {true, true};
  double alpha = 1;
  bool relu = false;

 private:
  void SplitBatchAt(Role role, int64_t stride);
};

}  // namespace ug

#endif  // UNIGRAD_BACKENDS_CPU_COMPILER_PRODUCTS_PRODUCT_H_
