// Matrix products, single and batched.

#include "backends/cpu/kernels/kernel.h"
#include "backends/cpu/routines/gemm.h"

namespace ug {
namespace {

using Batch = absl::InlinedVector<cpu::GemmAxis, 4, PoolAllocator<cpu::GemmAxis>>;

template <typename T>
cpu::MatrixView<T> MatricesOf(const Tensor& x, bool transposed) {
  const int64_t width = x.shape()[-1];
  return {x.data<T>(), transposed ? 1 : width, transposed ? width : 1};
}

// The batch axes of the result that are longer than 1, outermost first.
Batch BatchOf(const Shape& a, const Shape& b, const Shape& c) {
  // Returns the step along `axis` of an operand, and moves `stride` on to the axis before it.
  const auto step = [](const Shape& shape, int axis, int64_t& stride) -> int64_t {
    return -axis > shape.rank() || shape[axis] == 1 ? 0
                                                    : std::exchange(stride, stride * shape[axis]);
  };
  Batch batch;
  int64_t in_a = a[-2] * a[-1], in_b = b[-2] * b[-1], in_c = c[-2] * c[-1];
  for (int axis = -3; - axis <= c.rank(); --axis) {
    if (c[axis] == 1) continue;
    batch.insert(batch.begin(),
                 {c[axis], step(a, axis, in_a), step(b, axis, in_b), step(c, axis, in_c)});
  }
  return batch;
}

template <typename T>
void MultiplyAs(const KernelCall& call, bool transpose_a, bool transpose_b) {
  const Tensor &a = call.in(0), &b = call.in(1);
  Tensor& c = call.out();
  const cpu::Gemm<T> gemm{.m = c.shape()[-2],
                          .n = c.shape()[-1],
                          .k = a.shape()[transpose_a ? -2 : -1],
                          .a = MatricesOf<T>(a, transpose_a),
                          .b = MatricesOf<T>(b, transpose_b),
                          .c = {.data = c.mutable_data<T>(), .stride = c.shape()[-1]}};
  cpu::RunGemm(call.pool, gemm, BatchOf(a.shape(), b.shape(), c.shape()));
}

Status Multiply(const KernelCall& k, bool transpose_a, bool transpose_b) {
  // Products and sums that wrap have the same bits with or without a sign.
  const DType dtype = k.out().dtype() == DType::kUint64 ? DType::kInt64 : k.out().dtype();
  VisitDType<kSigned - kNarrow>(
      dtype, [&]<typename T>(T /*type*/) { MultiplyAs<T>(k, transpose_a, transpose_b); });
  return OkStatus();
}

}  // namespace

void AddMatmulKernels(KernelTable& kernels) {
  kernels.Compute(
      "MatMul",
      [](const KernelCall& k) {
        return Multiply(k, k.op.Bool("transpose_a"), k.op.Bool("transpose_b"));
      },
      kDense - kNarrow);
  kernels.Compute(
      "BatchMatMulV2",
      [](const KernelCall& k) { return Multiply(k, k.op.Bool("adj_x"), k.op.Bool("adj_y")); },
      kDense - kNarrow);
}

}  // namespace ug
