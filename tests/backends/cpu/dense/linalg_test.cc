// The factorisations by their invariants, at sizes that reach whole vectors, blocks and threads.

#include <gtest/gtest.h>

#include <cmath>
#include <functional>
#include <limits>
#include <random>
#include <vector>

#include "backends/cpu/linalg/cholesky.h"
#include "backends/cpu/linalg/lu.h"
#include "backends/cpu/linalg/orthogonal.h"
#include "backends/cpu/linalg/triangular.h"

namespace ug::cpu::linalg {
namespace {

template <typename T>
class Factorisations : public testing::Test {
 protected:
  struct Dense {
    Matrix<T> matrix() { return {elements.data(), rows, columns}; }
    Stack<T> stack() { return {elements.data(), 1, rows, columns}; }
    Stack<const T> input() const { return {elements.data(), 1, rows, columns}; }
    T operator()(int64_t i, int64_t j) const { return elements[i * columns + j]; }

    int64_t rows, columns;
    std::vector<T> elements = std::vector<T>(rows * columns, kNan<T>);
  };

  static Dense Table(int64_t m, int64_t n, const std::function<double(int64_t, int64_t)>& element) {
    Dense a = {m, n};
    for (int64_t i = 0; i < m * n; ++i) a.elements[i] = element(i / n, i % n);
    return a;
  }
  static Dense Flipped(const Dense& a) {
    return Table(a.columns, a.rows, [&](int64_t i, int64_t j) { return a(j, i); });
  }
  static Dense Scaled(const Dense& a, const Dense& row) {
    return Table(a.rows, a.columns, [&](int64_t i, int64_t j) { return a(i, j) * row(0, j); });
  }
  static Dense Product(Dense a, Dense b) {
    Dense c = {a.rows, b.columns};
    RunGemm<T>({c.rows,
                c.columns,
                a.columns,
                a.matrix().view(),
                b.matrix().view(),
                {c.elements.data(), c.columns}});
    return c;
  }

  static void ExpectNear(const Dense& actual, const Dense& expected) {
    double error = 0, size = 0;
    for (size_t i = 0; i < expected.elements.size(); ++i) {
      error = std::hypot(error, actual.elements[i] - expected.elements[i]);
      size = std::hypot(size, expected.elements[i]);
    }
    EXPECT_LE(error, 4 * (expected.rows + 2) * std::numeric_limits<T>::epsilon() * size);
  }
  static void ExpectOrthonormal(const Dense& q) {
    ExpectNear(Product(Flipped(q), q), Table(q.columns, q.columns, std::equal_to<>()));
  }

  Dense Uniform(int64_t m, int64_t n) {
    return Table(m, n, [&](int64_t, int64_t) { return random_() % 2001 / 1000.0 - 1; });
  }
  // Such matrices have many values that repeat or vanish.
  Dense Sparse(int64_t m, int64_t n) {
    return Table(m, n, [&](int64_t, int64_t) { return random_() % n == 0; });
  }

  ThreadPool pool_{3};
  std::minstd_rand random_;
};
using FloatTypes = testing::Types<float, double>;
TYPED_TEST_SUITE(Factorisations, FloatTypes);

TYPED_TEST(Factorisations, CholeskyAndItsSolvesHoldOnSeveralThreads) {
  using T = TypeParam;
  for (const int64_t n : {1, 12, 13, 33, 65, 141}) {
    SCOPED_TRACE(n);
    const auto root = this->Uniform(n, 2 * n), a = this->Product(root, this->Flipped(root));
    auto l = a;
    Cholesky(this->pool_, a.elements.data(), l.matrix());
    this->ExpectNear(this->Product(l, this->Flipped(l)), a);

    const Triangle<T> lower = {l.matrix().view(), /*lower=*/true};
    for (const int64_t sides : {1, 3, 139}) {
      const auto x = this->Uniform(n, sides);
      auto columns = this->Product(a, x), rows = this->Flipped(columns);
      for (const Triangle<T>& triangle : {lower, lower.transposed()}) {
        SolveColumns(this->pool_, triangle, columns.matrix());
        SolveRows(this->pool_, triangle, rows.matrix());
      }
      this->ExpectNear(this->Product(a, columns), this->Product(a, x));
      this->ExpectNear(this->Product(a, this->Flipped(rows)), this->Product(a, x));
    }

    // The trace of L * L' has the gradient 2 * L for L, and the identity for the matrix.
    const auto upstream = this->Table(n, n, [&](int64_t i, int64_t j) { return 2 * l(i, j); });
    auto gradient = a;
    CholeskyGradient(this->pool_, l.elements.data(), upstream.elements.data(), gradient.matrix());
    this->ExpectNear(gradient, this->Table(n, n, std::equal_to<>()));
  }
}

TYPED_TEST(Factorisations, FactorsMultiplyToTheMatrixOnSeveralThreads) {
  using Dense = typename TestFixture::Dense;
  const int64_t shapes[][2] = {{17, 17}, {42, 42}, {75, 75}, {100, 37}, {21, 70}};
  for (const auto& shape : shapes) {
    const int64_t m = shape[0], n = shape[1], k = std::min(m, n);
    for (const Dense& a : {this->Uniform(m, n), this->Sparse(m, n), this->Sparse(m, n)}) {
      SCOPED_TRACE(testing::Message() << m << " x " << n);
      Dense lu = a;
      std::vector<int64_t> order(m);
      FactorLu(this->pool_, lu.matrix(), order.data());
      const auto lower = [&](int64_t i, int64_t j) { return i > j ? lu(i, j) : i == j; };
      const auto upper = [&](int64_t i, int64_t j) { return i > j ? 0 : lu(i, j); };
      this->ExpectNear(this->Product(this->Table(m, k, lower), this->Table(k, n, upper)),
                       this->Table(m, n, [&](int64_t i, int64_t j) { return a(order[i], j); }));

      Dense q = {m, k}, r = {k, n};
      Qr(this->pool_, a.input(), q.stack(), r.stack());
      this->ExpectNear(this->Product(q, r), a);
      this->ExpectOrthonormal(q);

      Dense s = {1, k}, u = {m, k}, v = {n, k};
      Svd(this->pool_, a.input(), s.stack(), u.stack(), v.stack());
      this->ExpectNear(this->Product(this->Scaled(u, s), this->Flipped(v)), a);
      this->ExpectOrthonormal(u);
      this->ExpectOrthonormal(v);

      const Dense symmetric = this->Product(a, this->Flipped(a));
      Dense e = {1, m}, w = {m, m};
      SymmetricEigen(this->pool_, symmetric.input(), e.stack(), w.stack());
      this->ExpectNear(this->Product(this->Scaled(w, e), this->Flipped(w)), symmetric);
      this->ExpectOrthonormal(w);
    }
  }
}

// Their halves have values that are equal or nearly so, and vectors that hardly reach the cut.
TYPED_TEST(Factorisations, BandsWithCloseValuesAreDividedAndJoined) {
  using Dense = typename TestFixture::Dense;
  using Line = double (*)(int64_t);
  constexpr int64_t n = 55;
  const Line bands[][2] = {
      {[](int64_t) { return 0.0; }, [](int64_t) { return 0.0; }},
      {[](int64_t) { return 0.0; }, [](int64_t) { return -1.0; }},
      {[](int64_t) { return 1.0; }, [](int64_t) { return 1.0; }},
      {[](int64_t) { return 1.0; }, [](int64_t i) { return std::pow(0.1, 10 + i % 7); }},
      {[](int64_t i) { return std::abs(i - 27.0); }, [](int64_t) { return 1.0; }},
      {[](int64_t i) { return std::abs(i % 9 - 4.0); },
       [](int64_t i) { return i % 9 == 8 ? 1e-9 : 1; }},
      {[](int64_t i) { return std::pow(0.2, i); }, [](int64_t i) { return std::pow(0.2, i); }},
  };
  for (const auto& band : bands) {
    SCOPED_TRACE(&band - bands);
    const auto element = [&](int64_t i, int64_t j) {
      return i == j || i == j + 1 ? band[i - j](j) : 0;
    };
    const Dense lower = this->Table(n, n, element), upper = this->Flipped(lower);
    Dense values = {1, n}, alone = {1, n}, u = {n, n}, v = {n, n}, none = {n, 0};

    Svd(this->pool_, upper.input(), values.stack(), u.stack(), v.stack());
    Svd(this->pool_, upper.input(), alone.stack(), none.stack(), none.stack());
    this->ExpectNear(this->Product(this->Scaled(u, values), this->Flipped(v)), upper);
    this->ExpectOrthonormal(u);
    this->ExpectOrthonormal(v);
    EXPECT_EQ(alone.elements, values.elements);

    SymmetricEigen(this->pool_, lower.input(), values.stack(), v.stack());
    SymmetricEigen(this->pool_, lower.input(), alone.stack(), none.stack());
    this->ExpectNear(
        this->Product(this->Scaled(v, values), this->Flipped(v)),
        this->Table(n, n, [&](int64_t i, int64_t j) { return i > j ? lower(i, j) : upper(i, j); }));
    this->ExpectOrthonormal(v);
    EXPECT_EQ(alone.elements, values.elements);
  }
}

}  // namespace
}  // namespace ug::cpu::linalg
