#include "backends/cpu/compiler/scalar/factorisations.h"

#include <cmath>

#include "backends/cpu/compiler/scalar/algebra.h"

namespace ug::scalar {
namespace {

// The positions of a row, a column or an element, in each matrix in turn.
Dims RowOf(const Matrices& a, int64_t i) {
  return Positions({i * a.columns, {a.rows * a.columns, 1}}, {a.count(), a.columns});
}
Dims ColumnOf(const Matrices& a, int64_t j) {
  return Positions({j, {a.rows * a.columns, a.columns}}, {a.count(), a.rows});
}
Cells ElementsAt(const Matrices& a, int64_t i, int64_t j) {
  return Picked(a.cells, Positions({i * a.columns + j, {a.rows * a.columns}}, {a.count()}));
}

// Each cell so many times in a row.
Cells Repeated(CellSpan cells, int64_t times) {
  return Picked(cells, Positions({0, {1, 0}}, {std::ssize(cells), times}));
}

// The cells of each matrix where its `holds` does, and elsewhere `otherwise`.
Cells Where(CellWriter& writer, CellSpan holds, CellSpan cells, CellSpan otherwise) {
  // Any dtype will do for a selection.
  return writer.Map("SelectV2", DType::kInt64,
                    Repeated(holds, std::ssize(cells) / std::ssize(holds)), cells, otherwise);
}

Cells AllOf(CellWriter& writer, const Cells& so_far, const Cells& more) {
  return so_far.empty() ? more : writer.Map("LogicalAnd", DType::kBool, so_far, more);
}

// cells - factor * others, with a factor for each matrix.
Cells Eliminated(CellWriter& writer, DType dtype, CellSpan cells, CellSpan factors,
                 CellSpan others) {
  const Cells negated = writer.Map("Neg", dtype, factors);
  return writer.MulAdd(dtype, Repeated(negated, std::ssize(cells) / std::ssize(factors)), others,
                       cells);
}

}  // namespace

// Whole columns keep their lanes from step to step. What they hold above the diagonal is never
// used.
Cells Cholesky(CellWriter& writer, DType dtype, const Matrices& a) {
  const int64_t n = a.rows;
  Matrices l = a;
  Cells definite;
  for (int64_t j = 0; j < n; ++j) {
    const Dims places = ColumnOf(l, j);
    Cells column = Picked(l.cells, places);
    for (int64_t k = 0; k < j; ++k) {
      column =
          Eliminated(writer, dtype, column, ElementsAt(l, j, k), Picked(l.cells, ColumnOf(l, k)));
    }
    const Dims diagonal = Positions({j, {n}}, {l.count()});
    const Cells pivots = Picked(column, diagonal), roots = writer.Map("Sqrt", dtype, pivots);
    definite = AllOf(writer, definite,
                     writer.Map("Greater", dtype, pivots, Cells(pivots.size(), kZeroCell)));
    column = writer.Map("RealDiv", dtype, column, Repeated(roots, n));
    Put(column, diagonal, roots);
    Put(l.cells, places, column);
  }
  Cells failed = writer.Constant(dtype, NAN, l.cells.size());
  for (int64_t i = 0; i < std::ssize(failed); ++i) {
    if (i % n > i / n % n) l.cells[i] = failed[i] = kZeroCell;
  }
  return Where(writer, definite, l.cells, failed);
}

Cells SolveTriangular(CellWriter& writer, DType dtype, const Matrices& a, Matrices b, bool lower,
                      bool adjoint) {
  const int64_t n = a.rows;
  const auto row_at = [&](int64_t step) { return lower != adjoint ? step : n - 1 - step; };
  Cells regular;
  for (int64_t step = 0; step < n; ++step) {
    const int64_t i = row_at(step);
    Cells row = Picked(b.cells, RowOf(b, i));
    for (int64_t earlier = 0; earlier < step; ++earlier) {
      const int64_t j = row_at(earlier);
      row = Eliminated(writer, dtype, row, adjoint ? ElementsAt(a, j, i) : ElementsAt(a, i, j),
                       Picked(b.cells, RowOf(b, j)));
    }
    const Cells pivots = ElementsAt(a, i, i);
    regular = AllOf(writer, regular,
                    writer.Map("NotEqual", dtype, pivots, Cells(pivots.size(), kZeroCell)));
    Put(b.cells, RowOf(b, i), writer.Map("RealDiv", dtype, row, Repeated(pivots, b.columns)));
  }
  return Where(writer, regular, b.cells, writer.Constant(dtype, NAN, b.cells.size()));
}

std::vector<Cells> Lu(CellWriter& writer, DType dtype, Matrices a, DType index) {
  const int64_t count = a.count();
  Matrices order = {Cells(count * a.rows), a.rows, 1};
  const auto number = [&](int64_t i) {
    return writer.Constant(index, static_cast<double>(i), count);
  };
  for (int64_t i = 0; i < a.rows; ++i) Put(order.cells, RowOf(order, i), number(i));
  for (int64_t j = 0; j < std::min(a.rows, a.columns); ++j) {
    Cells best = number(j), largest = writer.Map("Abs", dtype, ElementsAt(a, j, j));
    for (int64_t i = j + 1; i < a.rows; ++i) {
      const Cells size = writer.Map("Abs", dtype, ElementsAt(a, i, j));
      const Cells larger = writer.Map("Greater", dtype, size, largest);
      best = Where(writer, larger, number(i), best);
      largest = Where(writer, larger, size, largest);
    }
    for (int64_t i = j + 1; i < a.rows; ++i) {
      const Cells exchanged = writer.Map("Equal", index, best, number(i));
      for (Matrices* each : {&a, &order}) {
        const Cells top = Picked(each->cells, RowOf(*each, j));
        const Cells row = Picked(each->cells, RowOf(*each, i));
        Put(each->cells, RowOf(*each, j), Where(writer, exchanged, row, top));
        Put(each->cells, RowOf(*each, i), Where(writer, exchanged, top, row));
      }
    }
    const Cells vanishes = writer.Map("Equal", dtype, largest, Cells(count, kZeroCell));
    const Cells pivots =
        Where(writer, vanishes, writer.Constant(dtype, 1, count), ElementsAt(a, j, j));
    for (int64_t i = j + 1; i < a.rows; ++i) {
      const Cells factors = writer.Map("RealDiv", dtype, ElementsAt(a, i, j), pivots);
      const Dims places = RowOf(a, i);
      const Cells row =
          Eliminated(writer, dtype, Picked(a.cells, places), factors, Picked(a.cells, RowOf(a, j)));
      for (int64_t k = 0; k < std::ssize(row); ++k) {
        if (k % a.columns >= j)
          a.cells[places[k]] = k % a.columns > j ? row[k] : factors[k / a.columns];
      }
    }
  }
  return {std::move(a.cells), std::move(order.cells)};
}

}  // namespace ug::scalar
