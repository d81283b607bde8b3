// Factorisations, triangular solves and Fourier transforms.

#include <cmath>

#include "backends/stablehlo/loop.h"

namespace ug::hlo {
namespace {

// How far below the diagonal each place of x's matrices is.
Value Depth(const Value& x) {
  const Dims matrix = SizesOf(x, x.rank() - 2, x.rank());
  const Value row = Iota(*x.builder, DType::kInt32, matrix, 0);
  return row - Iota(*x.builder, DType::kInt32, matrix, 1);
}

// Whether `holds` on the whole diagonal of each matrix, with the two axes kept.
Value AlongDiagonal(const Value& holds) {
  const int rank = holds.rank();
  const Value all =
      Reduce(Reduction::kMin, holds | Not(Equal(Depth(holds), 0)), {rank - 2, rank - 1});
  return Reshape(all, Join(all.dims, {1, 1}));
}

Item Cholesky(Lowering& l) {
  const Value a = l.input(0);
  if (a.size() == 0) return a;
  const Value lower = Depth(a) >= 0;
  const Value factor =
      l.builder().Emit("cholesky", {Select(lower, a, 0)}, a.dtype, a.dims, "lower = true");
  return Select(lower, Select(AlongDiagonal(factor > 0), factor, NAN), 0);
}

Item SolveTriangular(Lowering& l) {
  if (Shape(l.dims()).size() == 0) return l.Zeros();
  const int rank = l.spec().shape.rank();
  const bool lower = l.op().Bool("lower");
  const Value matrix = l.input(0), b = BroadcastTo(l.input(1), l.dims());
  const Value triangle = Select(lower ? Depth(matrix) >= 0 : Depth(matrix) <= 0, matrix, 0);
  const Value x = l.builder().Emit(
      "triangular_solve", {BroadcastTo(triangle, With(b.dims, rank - 1, b.dims[rank - 2])), b},
      b.dtype, b.dims,
      Message("left_side = true, lower = ", lower ? "true" : "false",
              ", unit_diagonal = false, transpose_a = #stablehlo<transpose ",
              l.op().Bool("adjoint") ? "TRANSPOSE>" : "NO_TRANSPOSE>"));
  return Select(AlongDiagonal(Not(Equal(matrix, 0))), x, NAN);
}

// One step of Gaussian elimination, on a [batch, m, n] stack and the [batch, m] order of its rows.
Values EliminateColumn(const Value& j, const Values& state) {
  const Value& a = state[0];
  const int64_t count = a.dims[0], m = a.dims[1], n = a.dims[2];
  const Value row = Iota(*a.builder, DType::kInt32, {count, m}, 1);
  const Value sizes = Abs(Reshape(ReadBlock(a, {{}, {}, j}, {count, m, 1}), row.dims));
  const Value best =
      Reshape(FindExtreme(Reduction::kMax, Select(row >= j, sizes, -1), 1, row.dtype), {count, 1});
  const Value source = Select(Equal(row, j), best, Select(Equal(row, best), j, row));
  const Value swapped = Gather(a, source, 1, 1);

  const Value pivot = ReadBlock(swapped, {{}, j, j}, {count, 1, 1});
  const Value below = ReadBlock(swapped, {{}, {}, j}, {count, m, 1});
  const Value factors = below / Select(Equal(pivot, 0), 1, pivot);
  const Value reduced = swapped - factors * ReadBlock(swapped, {{}, j}, {count, 1, n});
  const Value column = Iota(*a.builder, DType::kInt32, {n}, 0);
  const Value changed = Select(column > j, reduced, Select(Equal(column, j), factors, swapped));
  return {Select(Spread(row > j, a.dims, {0, 1}), changed, swapped),
          Gather(state[1], source, 1, 1)};
}

void FactorLu(Lowering& l) {
  const Value x = l.input(0);
  const int rank = x.rank();
  const int64_t count = Product(SizesOf(x, 0, rank - 2)), m = x.dims[rank - 2],
                n = x.dims[rank - 1];
  Values state = {Reshape(x, {count, m, n}), Iota(l.builder(), DType::kInt32, {count, m}, 1)};
  const Fact order = state[1].fact;
  if (x.size() > 0) state = Repeat(std::min(m, n), state, EliminateColumn);
  state[1].fact = order;
  for (const int i : {0, 1}) l.Output(Reshape(state[i], l.dims(i)));
}

Item Fourier(Lowering& l, const char* kind) {
  const Value x = l.input(0);
  if (x.size() == 0 || Shape(l.dims()).size() == 0) return l.Zeros();
  const int first = x.rank() - l.op().def().core_ranks[0];
  const Dims lengths = l.num_inputs() > 1 ? l.Ints(1) : SizesOf(x, first, x.rank());
  if (Product(lengths) == 0) return l.Zeros();
  Dims read = Join(SizesOf(x, 0, first), lengths);
  if (!IsComplex(l.dtype())) read.back() = read.back() / 2 + 1;
  return l.builder().Emit(
      "fft", {Fitted(x, read)}, l.dtype(), l.dims(),
      Message("fft_type = #stablehlo<fft_type ", kind, ">, fft_length = ", ArrayOf(lengths)));
}

}  // namespace

void AddLinalgRules(RuleTable& rules) {
  rules.Add("Cholesky", Cholesky);
  rules.Add("MatrixTriangularSolve", SolveTriangular);
  rules.AddMany("Lu", FactorLu);
  for (const char* op : {"Qr", "SelfAdjointEigV2", "Svd"}) {
    rules.Leave(op, "StableHLO lacks it, and a plug-in has no library for it");
  }
  for (const char* kind : {"FFT", "IFFT", "RFFT", "IRFFT"}) {
    for (const char* axes : {"", "2D", "3D"}) {
      rules.Add(Message(kind, axes), [kind](Lowering& l) { return Fourier(l, kind); });
    }
  }
}

}  // namespace ug::hlo
