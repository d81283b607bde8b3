// Factorisations and triangular solves, of each matrix in a stack.

#include <algorithm>

#include "backends/cpu/kernels/kernel.h"
#include "backends/cpu/linalg/cholesky.h"
#include "backends/cpu/linalg/lu.h"
#include "backends/cpu/linalg/orthogonal.h"
#include "backends/cpu/linalg/triangular.h"

namespace ug::cpu::linalg {
namespace {

// The weights, for ForEachMatrix, of work that is mostly in products.
constexpr double kFactoring = 0.05, kSolving = 0.1;

template <typename T>
Stack<T> StackAt(T* data, const Shape& shape) {
  int64_t count = 1;
  for (int axis = 0; axis < shape.rank() - 2; ++axis) count *= shape[axis];
  return {data, count, shape[-2], shape[-1]};
}

template <typename T>
Stack<const T> InputStack(const KernelCall& k, int i = 0) {
  return StackAt(k.in(i).data<T>(), k.in(i).shape());
}

// An output with a vector for each matrix of the input has them as matrices of one row.
template <typename T>
Stack<T> OutputStack(const KernelCall& k, int i = 0) {
  Tensor& x = k.out(i);
  if (x.rank() >= k.in(0).rank()) return StackAt(x.mutable_data<T>(), x.shape());
  return {x.mutable_data<T>(), InputStack<T>(k).count, 1, x.shape()[-1]};
}

// The matrix of `operand` that broadcasting pairs with matrix i of `result`.
int64_t PairedWith(int64_t i, const Shape& result, const Shape& operand) {
  int64_t index = 0, stride = 1;
  for (int axis = 3; axis <= operand.rank(); ++axis) {
    if (operand[-axis] != 1) index += i % result[-axis] * stride;
    stride *= operand[-axis];
    i /= result[-axis];
  }
  return index;
}

template <typename T>
void SolveTriangular(const KernelCall& k) {
  const Stack<const T> a = InputStack<T>(k, 0), b = InputStack<T>(k, 1);
  const Stack<T> x = OutputStack<T>(k);
  const bool lower = k.op.Bool("lower"), adjoint = k.op.Bool("adjoint");
  const auto solve = [&](const Matrix<const T>& matrix, const T* sides, const Matrix<T>& solution,
                         bool in_rows) {
    for (int64_t i = 0; i < a.rows; ++i) {
      if (matrix[i][i] == 0) return solution.Fill(kNan<T>);
    }
    std::copy_n(sides, solution.rows * solution.columns, solution.data);
    const Triangle<T> triangle = {adjoint ? matrix.transposed() : matrix.view(), lower != adjoint};
    in_rows ? SolveRows(k.pool, triangle, solution) : SolveColumns(k.pool, triangle, solution);
  };
  // Vectors that share a matrix are one problem.
  if (a.count == 1 && x.columns == 1) return solve(a[0], b.data, {x.data, x.count, x.rows}, true);
  const auto paired = [&](const Stack<const T>& stack, int input, int64_t i) {
    return stack[stack.count == x.count ? i : PairedWith(i, k.out().shape(), k.in(input).shape())];
  };
  ForEachMatrix(k.pool, x, kSolving, [&] {
    return [&](int64_t i) { solve(paired(a, 0, i), paired(b, 1, i).data, x[i], false); };
  });
}

template <typename T>
void CholeskyOfEach(const KernelCall& k) {
  const Stack<const T> a = InputStack<T>(k);
  const Stack<T> l = OutputStack<T>(k);
  ForEachMatrix(k.pool, a, kFactoring,
                [&] { return [&](int64_t i) { Cholesky(k.pool, a[i].data, l[i]); }; });
}

template <typename T>
void CholeskyGradientOfEach(const KernelCall& k) {
  const Stack<const T> l = InputStack<T>(k, 0), upstream = InputStack<T>(k, 1);
  const Stack<T> gradient = OutputStack<T>(k);
  ForEachMatrix(k.pool, l, kFactoring, [&] {
    return [&](int64_t i) { CholeskyGradient(k.pool, l[i].data, upstream[i].data, gradient[i]); };
  });
}

template <typename T>
void LuOfEach(const KernelCall& k) {
  const Stack<const T> a = InputStack<T>(k);
  const Stack<T> lu = OutputStack<T>(k);
  ForEachMatrix(k.pool, a, kFactoring, [&] {
    return [&, order = Scratch<int64_t>(1, a.rows)](int64_t i) {
      std::copy_n(a[i].data, a.rows * a.columns, lu[i].data);
      FactorLu(k.pool, lu[i], order.data);
      VisitDType<kIndices>(k.out(1).dtype(), [&]<typename Index>(Index /*type*/) {
        std::copy_n(order.data, a.rows, k.out(1).mutable_data<Index>() + i * a.rows);
      });
    };
  });
}

template <typename T>
void CofactorsOfEach(const KernelCall& k) {
  const Stack<const T> a = InputStack<T>(k);
  const Stack<T> cofactors = OutputStack<T>(k);
  const int64_t n = a.rows;
  ForEachMatrix(k.pool, a, kSolving, [&] {
    return [&, lu = Scratch<T>(n, n), work = Scratch<T>(n, n),
            order = Scratch<int64_t>(1, n)](int64_t i) {
      lu.Assign(a[i].view());
      Cofactors(k.pool, lu, work, order.data, cofactors[i]);
    };
  });
}

template <typename T>
void QrOfEach(const KernelCall& k) {
  Qr(k.pool, InputStack<T>(k), OutputStack<T>(k, 0), OutputStack<T>(k, 1));
}

template <typename T>
void EigenOfEach(const KernelCall& k) {
  SymmetricEigen(k.pool, InputStack<T>(k), OutputStack<T>(k, 0), OutputStack<T>(k, 1));
}

template <typename T>
void SvdOfEach(const KernelCall& k) {
  Svd(k.pool, InputStack<T>(k), OutputStack<T>(k, 0), OutputStack<T>(k, 1), OutputStack<T>(k, 2));
}

template <auto kOfFloat, auto kOfDouble>
void AddKernel(KernelTable& kernels, const char* op) {
  const auto compute = [](const KernelCall& k) {
    VisitFloat(k.in(0).dtype(), [&]<typename T>(T /*type*/) {
      (std::is_same_v<T, float> ? kOfFloat : kOfDouble)(k);
    });
    return OkStatus();
  };
  kernels.Compute(op, compute, kFloats - kNarrow);
}

void AddKernels(KernelTable& kernels) {
  AddKernel<SolveTriangular<float>, SolveTriangular<double>>(kernels, "MatrixTriangularSolve");
  AddKernel<CholeskyOfEach<float>, CholeskyOfEach<double>>(kernels, "Cholesky");
  AddKernel<CholeskyGradientOfEach<float>, CholeskyGradientOfEach<double>>(kernels,
                                                                           "_CholeskyGrad");
  AddKernel<LuOfEach<float>, LuOfEach<double>>(kernels, "Lu");
  AddKernel<CofactorsOfEach<float>, CofactorsOfEach<double>>(kernels, "_Cofactors");
  AddKernel<QrOfEach<float>, QrOfEach<double>>(kernels, "Qr");
  AddKernel<EigenOfEach<float>, EigenOfEach<double>>(kernels, "SelfAdjointEigV2");
  AddKernel<SvdOfEach<float>, SvdOfEach<double>>(kernels, "Svd");
}

}  // namespace
}  // namespace ug::cpu::linalg

namespace ug {

void AddFactorisationsKernels(KernelTable& kernels) { cpu::linalg::AddKernels(kernels); }

}  // namespace ug
