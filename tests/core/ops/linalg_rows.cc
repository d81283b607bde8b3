// Linear algebra. Each matrix is multiplied together from the factors that the op must find.

#include <algorithm>
#include <cmath>
#include <map>

#include "tests/core/ops/rows.h"

namespace ug::test {
namespace {

Array Tabulated(int64_t m, int64_t n, const std::function<double(int64_t, int64_t)>& element) {
  Array a = Filled(UG_FLOAT64, {m, n}, 0);
  for (int64_t i = 0; i < m * n; ++i) a.values[i] = element(i / n, i % n);
  return a;
}

double At(const Array& a, int64_t i, int64_t j) { return a.values[i * a.shape[1] + j]; }

Array Transposed(const Array& a) {
  return Tabulated(a.shape[1], a.shape[0], [&](int64_t i, int64_t j) { return At(a, j, i); });
}

Array operator*(const Array& a, const Array& b) {
  return Tabulated(a.shape[0], b.shape[1], [&](int64_t i, int64_t j) {
    double sum = 0;
    for (int64_t k = 0; k < a.shape[1]; ++k) sum += At(a, i, k) * At(b, k, j);
    return sum;
  });
}

Array Corner(const Array& a, int64_t m, int64_t n) {
  return Tabulated(m, n, [&](int64_t i, int64_t j) { return At(a, i, j); });
}

Array Diagonal(const Values& values) {
  const int64_t n = std::ssize(values);
  return Tabulated(n, n, [&](int64_t i, int64_t j) { return i == j ? values[i] : 0; });
}

Array Vector(const Values& values) { return F64({std::ssize(values)}, values); }

// Each of the first arrays, with its match among the second, along a new first axis.
Arrays Stacked(Arrays first, const Arrays& second) {
  for (size_t i = 0; i < first.size(); ++i) {
    first[i].shape.insert(first[i].shape.begin(), 2);
    first[i].values.insert(first[i].values.end(), second[i].values.begin(), second[i].values.end());
  }
  return first;
}

Array Dense(int64_t m, int64_t n, int seed) { return Draw(Floats({m, n}, -1, 1), seed); }

// Well conditioned, with a diagonal of ones or else in [1, 2].
Array Lower(int64_t m, int64_t n, int seed, bool unit = false) {
  const Array x = Dense(m, n, seed);
  return Tabulated(m, n, [&](int64_t i, int64_t j) {
    return i > j ? At(x, i, j) / std::sqrt(m) : i < j ? 0 : unit ? 1 : 1.5 + At(x, i, j) / 2;
  });
}

// What must not be read.
Array WithRubbishAbove(const Array& a) {
  return Tabulated(a.shape[0], a.shape[1],
                   [&](int64_t i, int64_t j) { return i < j ? 7 : At(a, i, j); });
}

// A product of `count` reflections, as Householder's QR chooses them.
Array Orthogonal(int64_t n, int64_t count, int seed) {
  const Array l = Lower(n, n, seed, true);
  Array q = Diagonal(Values(n, 1));
  for (int64_t j = 0; j < std::min(count, n - 1); ++j) {
    const Array v = Tabulated(n, 1, [&](int64_t i, int64_t /*column*/) { return At(l, i, j); });
    const Array turned = q * v;
    const double tau = 2 / (Transposed(v) * v).values[0];
    q = Tabulated(n, n, [&](int64_t r, int64_t c) {
      return At(q, r, c) - tau * turned.values[r] * v.values[c];
    });
  }
  return q;
}

// Columns of an orthogonal matrix, each with its largest element positive.
Array Vectors(int64_t n, int64_t count, int seed) {
  const Array rows = Transposed(Orthogonal(n, n, seed));
  return Tabulated(n, count, [&](int64_t i, int64_t j) {
    const auto row = rows.values.begin() + j * n;
    const auto [least, most] = std::minmax_element(row, row + n);
    return *least + *most < 0 ? -row[i] : row[i];
  });
}

// Values from `first` in even steps to `last`.
Values Spaced(int64_t n, double first, double last) {
  Values values(n);
  for (int64_t i = 0; i < n; ++i) values[i] = first + (last - first) * (i + 0.5) / n;
  return values;
}

// A case is its inputs and then its results. Every other one is added as a stack of two.
using Case = std::function<Arrays(int seed)>;
void AddCase(Rows& rows, const char* op, int inputs, const Case& make,
             const harness::Attributes& attributes = {}, int line = __builtin_LINE()) {
  static std::map<std::string, int> counts;
  const Arrays all = counts[op]++ % 2 == 0 ? Stacked(make(2), make(3)) : make(1);
  rows.Add(op, {all.begin(), all.begin() + inputs}, attributes, __FILE__, line)
      .Gives(Arrays(all.begin() + inputs, all.end()));
}

// The order of the rows if each pivot is found one row down.
int64_t PivotRow(int64_t m, int64_t n, int64_t i) {
  return i > n ? i : (i + 1) % std::min(m, n + 1);
}

struct Eliminated {
  Eliminated(int64_t m, int64_t n, int seed)
      : p(Tabulated(m, m, [=](int64_t i, int64_t j) { return i == PivotRow(m, n, j); })),
        l(Lower(m, std::min(m, n), seed, true)),
        u(Transposed(Lower(n, std::min(m, n), seed + 10))),
        a(p * (l * u)) {}

  double Determinant() const {
    double product = u.shape[0] % 2 == 0 ? -1 : 1;
    for (int64_t i = 0; i < u.shape[0]; ++i) product *= At(u, i, i);
    return product;
  }

  Array p, l, u, a;
};

const Sizes kMatrixShapes[] = {{4, 4}, {2, 5}, {5, 3}};

void AddTriangularRows(Rows& rows) {
  for (const int64_t n : {3, 1, 14, 70}) {
    AddCase(rows, "Cholesky", 1, [n](int seed) {
      const Array l = Lower(n, n, seed);
      return Arrays{WithRubbishAbove(l * Transposed(l)), l};
    });
  }
  rows.Add("Cholesky", {F64({3, 2, 2}, {4, 0, 2, 2, 1, 0, 2, 1, 1, 0, NAN, 1})})
      .Gives(F64({3, 2, 2}, {2, 0, 1, 1, NAN, 0, NAN, NAN, NAN, 0, NAN, NAN}))
      .NoGradientCheck()
      .NotInTensorFlow();

  for (const int flags : {0, 1, 2, 3}) {
    const bool lower = flags % 2 == 0, adjoint = flags > 1;
    const auto make = [=](int seed) {
      const Array l = Lower(4, 4, seed), x = Dense(4, 1 + flags, seed + 10);
      return Arrays{lower ? WithRubbishAbove(l) : Transposed(WithRubbishAbove(l)),
                    (lower != adjoint ? l : Transposed(l)) * x, x};
    };
    AddCase(rows, "MatrixTriangularSolve", 2, make, {{"lower", lower}, {"adjoint", adjoint}});
  }
}

void AddSolveRows(Rows& rows) {
  for (const bool adjoint : {false, true}) {
    const auto system = [=](int seed) {
      const Array a = Eliminated(4, 4, seed).a, x = Dense(4, 2, seed);
      return Arrays{adjoint ? Transposed(a) : a, a * x, x};
    };
    AddCase(rows, "MatrixSolve", 2, system, {{"adjoint", adjoint}});
    const auto inverse = [=](int seed) {
      const Array u = Vectors(3, 3, seed), v = Eliminated(3, 3, seed).p;
      const Array a = u * Diagonal({1, 2, -4}) * v;
      return Arrays{adjoint ? Transposed(a) : a,
                    Transposed(v) * Diagonal({1, 0.5, -0.25}) * Transposed(u)};
    };
    AddCase(rows, "MatrixInverse", 1, inverse, {{"adjoint", adjoint}});
  }
  for (const char* op : {"MatrixSolve", "MatrixTriangularSolve"}) {
    const Array a = F64({2, 2}, {1, 0, 2, 4});
    rows.Add(op, {a, F64({3, 2, 1}, {1, 6, 2, 4, 0, 8})}).Gives(F64({3, 2, 1}, {1, 1, 2, 0, 0, 2}));
    rows.Add(op, {F64({2, 1, 2, 2}, {1, 0, 2, 4, 2, 0, 0, 1}), F64({2, 2, 1}, {1, 6, 2, 4})})
        .Gives(F64({2, 2, 2, 1}, {1, 1, 2, 0, 0.5, 6, 1, 4}));
    rows.Add(op, {F64({2, 2, 2}, {1, 0, 2, 4, 1, 0, 2, 0}), F64({2, 1}, {1, 6})})
        .Gives(F64({2, 2, 1}, {1, 1, NAN, NAN}))
        .NoGradientCheck()
        .NotInTensorFlow();
    rows.Add(op, {a, Floats({2, 0})}).Gives(F64({2, 0}, {}));
    rows.Add(op, {Floats({0, 0}), Floats({0, 2})}).Gives(F64({0, 2}, {}));
    rows.Add(op, {a, Floats({3, 1})}).Fails("rows differ: matrix is [2,2], rhs is [3,1]");
    rows.Add(op, {Floats({2, 3}), Floats({2, 1})}).Fails("square matrices, but is [2,3]");
    rows.Add(op, {Floats({2, 1, 1}), Floats({3, 1, 1})}).Fails("do not broadcast");
    rows.Add(op, {a, Floats({2})}).Fails("rhs must have rank 2 or more");
  }
}

void AddLuRows(Rows& rows) {
  for (const Sizes& shape : kMatrixShapes) {
    const int64_t m = shape[0], n = shape[1];
    AddCase(rows, "Lu", 1, [=](int seed) {
      const Eliminated e(m, n, seed);
      Array order = I32({m}, Values(m));
      for (int64_t i = 0; i < m; ++i) order.values[i] = PivotRow(m, n, i);
      const auto packed = [&](int64_t i, int64_t j) { return At(i > j ? e.l : e.u, i, j); };
      return Arrays{e.a, Tabulated(m, n, packed), order};
    });
    AddCase(rows, "LuFactors", 1, [=](int seed) {
      const Eliminated e(m, n, seed);
      return Arrays{e.a, e.p, e.l, e.u};
    });
  }
  rows.Add("Lu", {F64({2, 2}, {1, 2, 2, 4})}, {{"output_idx_type", UG_INT64}})
      .Gives({F64({2, 2}, {2, 4, 0.5, 0}), I64({2}, {1, 0})})
      .NoGradientCheck()
      .NotInTensorFlow();
  rows.Add("Lu", {Floats({2, 0})}).Gives({F64({2, 0}, {}), I32({2}, {0, 1})}).NotInTensorFlow();
}

void AddDeterminantRows(Rows& rows) {
  for (const int64_t n : {1, 2, 3, 5}) {
    AddCase(rows, "MatrixDeterminant", 1, [n](int seed) {
      const Eliminated e(n, n, seed);
      return Arrays{e.a, F64(e.Determinant())};
    });
  }
  for (const int64_t rank : {0, 2, 3}) {
    rows.Add("MatrixDeterminant", {Dense(4, rank, 1) * Dense(rank, 4, 2)}).Gives(F64(0));
  }
  rows.Add("MatrixDeterminant", {Tabulated(4, 4, [](int64_t i, int64_t j) { return j == i + 1; })})
      .Gives(F64(0));
  rows.Add("MatrixDeterminant", {Floats({2, 0, 0})}).Gives(F64({2}, {1, 1}));
  AddCase(rows, "LogMatrixDeterminant", 1, [](int seed) {
    const Eliminated e(4, 4, seed);
    return Arrays{e.a, F64(-1), F64(std::log(-e.Determinant()))};
  });
  rows.Add("LogMatrixDeterminant", {F64({2, 2}, {1, 2, 2, 4})})
      .Gives({F64(0), F64(-INFINITY)})
      .NoGradientCheck();
}

void AddOrthogonalRows(Rows& rows) {
  for (const Sizes& shape : {Sizes{3, 3}, Sizes{4, 3}, Sizes{2, 3}}) {
    const int64_t m = shape[0], n = shape[1], k = std::min(m, n);
    for (const bool full : {false, true}) {
      const auto qr = [=](int seed) {
        const int64_t inner = full ? m : k;
        const Array q = Corner(Orthogonal(m, k, seed), m, inner);
        const Array r = Transposed(Lower(n, inner, seed));
        return Arrays{q * r, q, r};
      };
      AddCase(rows, "Qr", 1, qr, {{"full_matrices", full}});
    }
  }
  for (const Sizes& shape : kMatrixShapes) {
    const int64_t m = shape[0], n = shape[1], k = std::min(m, n);
    const auto svd = [=](int seed) {
      const Array u = Vectors(m, k, seed), v = Vectors(n, k, seed + 10);
      return Arrays{u * Diagonal(Spaced(k, 4, 0.5)) * Transposed(v), Vector(Spaced(k, 4, 0.5)), u,
                    v};
    };
    AddCase(rows, "Svd", 1, svd);
    if (m == n) continue;
    rows.Add("Svd", {svd(1)[0]}, {{"compute_uv", false}})
        .Gives({svd(1)[1], F64({m, 0}, {}), F64({n, 0}, {})});
  }
  // The sign of a further vector is not defined.
  for (const Array& a : {F64({3, 2}, {2, 2, 2, -1, 1, -2}), F64({2, 3}, {2, 2, 1, 2, -1, -2})}) {
    const bool tall = a.shape[0] == 3;
    rows.Add("Svd", {tall ? a * Diagonal({2, 1}) : Diagonal({2, 1}) * a}, {{"full_matrices", true}})
        .Gives(Vector({6, 3}))
        .NoGradientCheck()
        .NotInTensorFlow();
  }
  for (const int64_t n : {4, 1}) {
    const auto eigen = [n](int seed) {
      const Array v = Vectors(n, n, seed);
      const Values values = Spaced(n, -3, 4);
      return Arrays{WithRubbishAbove(v * Diagonal(values) * Transposed(v)), Vector(values), v};
    };
    AddCase(rows, "SelfAdjointEigV2", 1, eigen);
    rows.Add("SelfAdjointEigV2", {eigen(1)[0]}, {{"compute_v", false}})
        .Gives({eigen(1)[1], F64({n, 0}, {})});
  }
  rows.Add("Qr", {Floats({2, 0})}, {{"full_matrices", true}})
      .Gives({Diagonal({1, 1}), F64({2, 0}, {})})
      .NoGradientCheck()
      .NotInTensorFlow();
  rows.Add("Svd", {Floats({0, 2})}).Gives({Vector({}), F64({0, 0}, {}), F64({2, 0}, {})});
  rows.Add("SelfAdjointEigV2", {Floats({0, 2, 2})}).Gives({F64({0, 2}, {}), F64({0, 2, 2}, {})});
}

void AddLeastSquaresRows(Rows& rows) {
  for (const Sizes& shape : {Sizes{3, 3}, Sizes{5, 3}, Sizes{3, 4}}) {
    // Two singular values repeat.
    const auto product = [&](int seed, const Values& values) {
      return Vectors(shape[0], 3, seed) * Diagonal(values) *
             Transposed(Vectors(shape[1], 3, seed + 10));
    };
    AddCase(rows, "PseudoInverse", 1, [&](int seed) {
      return Arrays{product(seed, {2, 2, 1}), Transposed(product(seed, {0.5, 0.5, 1}))};
    });
    if (shape[0] == shape[1]) {
      rows.Add("PseudoInverse", {product(1, {4, 2, 0.5})}, {{"rcond", 0.25}})
          .Gives(Transposed(product(1, {0.25, 0.5, 0})));
      continue;
    }
    const Array b = Dense(shape[0], 2, 5);
    const bool fast = shape[0] < shape[1];
    rows.Add("MatrixSolveLs", {product(1, {3, 2, 1}), b, F64(1)}, {{"fast", fast}})
        .Gives(Transposed(product(1, fast ? Values{0.3, 0.4, 0.5} : Values{1 / 3.0, 0.5, 1})) * b);
  }
  rows.Add("LeastSquares", {F64({3, 2}, {2, 2, 2, -1, 1, -2}) * Diagonal({2, 1}),
                            F64({2, 3, 1}, {6, 3, 0, 5, 2, 4})})
      .Gives({F64({2, 2, 1}, {1, 1, 1, 0}), F64({2, 1}, {0, 9}), I64(2), Vector({6, 3})});
  rows.Add("LeastSquares", {F64({2, 2}, {1, 1, 1, 1}), F64({2, 1}, {1, 3})})
      .Gives({F64({2, 1}, {1, 1}), Vector({2}), I64(1), Vector({2, 0})})
      .NoGradientCheck();
  rows.Add("LeastSquares", {Floats({3, 2}), Floats({2, 1})}).Fails("rows differ");
  rows.Add("PseudoInverse", {Floats({2, 0})}).Gives(F64({0, 2}, {}));
}

void AddExponentialRows(Rows& rows) {
  // The matrices of a stack are squared unequally often.
  AddCase(rows, "MatrixExponential", 1, [](int seed) {
    const double angle = 0.6 * seed * seed, c = std::cos(angle), s = std::sin(angle);
    return Arrays{F64({2, 2}, {0, -angle, angle, 0}), F64({2, 2}, {c, -s, s, c})};
  });
  rows.Add("MatrixExponential", {F64({3, 3}, {0, 2, 0, 0, 0, 3, 0, 0, 0})})
      .Gives(F64({3, 3}, {1, 2, 3, 0, 1, 3, 0, 0, 1}))
      .NoGradientCheck();
}

}  // namespace

UG_OP_ROWS(rows) {
  AddTriangularRows(rows);
  AddSolveRows(rows);
  AddLuRows(rows);
  AddDeterminantRows(rows);
  AddOrthogonalRows(rows);
  AddLeastSquaresRows(rows);
  AddExponentialRows(rows);
  for (const char* op : {"Cholesky", "MatrixInverse", "MatrixExponential"}) {
    rows.Add(op, {Floats({2, 0, 0})}).Gives(F64({2, 0, 0}, {})).NoGradientCheck();
  }
  for (const char* op : {"Cholesky", "LogMatrixDeterminant", "MatrixDeterminant",
                         "MatrixExponential", "MatrixInverse", "SelfAdjointEigV2"}) {
    rows.Add(op, {Floats({3, 2})}).Fails("input must hold square matrices, but is [3,2]");
  }
  for (const char* op : {"Cholesky", "Lu", "LuFactors", "PseudoInverse", "Qr", "Svd"}) {
    rows.Add(op, {Floats({3})}).Fails("input must have rank 2 or more");
    rows.Add(op, {I32({1, 1}, {1})}).Fails("input is int32");
  }
}

}  // namespace ug::test
