#include "backends/cpu/linalg/divide_and_conquer.h"

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <numeric>
#include <tuple>
#include <utility>

#include "backends/cpu/linalg/qr_iteration.h"
#include "backends/cpu/linalg/secular.h"

namespace ug::cpu::linalg {
namespace {

// Up to this size the QR iteration is quicker.
constexpr int64_t kLargestUndivided = 24;

// The vectors of a part of the band, as rows. `left` and `right` have no rows unless they are
// wanted. `ends` has the first and last element of each right vector, which is all that the values
// depend on. It is kept in either case, so that they have the same bits.
struct Basis {
  Matrix<double> left, right, ends;
};

// In the basis of its halves' vectors, a tridiagonal matrix is diag(d) + z * z'. A bidiagonal one
// is diag(d) with z as row `middle`, where d is 0. A join makes either diagonal.
class Join {
 public:
  // The second half starts after `middle`. The row that links them has `on` in that column and
  // `beside` in the next. `z` is scratch memory.
  Join(ThreadPool& pool, int64_t size, int64_t middle, double on, double beside, double* d,
       double* z, const Basis& basis)
      : pool_(pool), n_(size), middle_(middle), d_(d), z_(z), basis_(basis) {
    for (int64_t i = 0; i < basis.ends.rows; ++i) {
      z[i] = i <= middle ? on * std::exchange(basis.ends[i][1], 0)
                         : beside * std::exchange(basis.ends[i][0], 0);
    }
    for (int64_t i = 0; i < n_; ++i) sides_[i] = i <= middle ? kFirst : kSecond;
  }

  // Moves z[j] into z[i], by turning the right vectors and perhaps the left ones.
  void Absorb(int64_t i, int64_t j, bool turns_left) {
    const double length = std::hypot(z_[i], z_[j]);
    if (length < 0x1p-500) return;
    const double c = z_[i] / length, s = z_[j] / length;
    const auto turn = [&](const Matrix<double>& x) {
      for (int64_t k = 0; k < x.columns && x.rows > 0; ++k) {
        const double first = x[i][k], second = x[j][k];
        x[i][k] = c * first + s * second;
        x[j][k] = c * second - s * first;
      }
    };
    turn(basis_.ends);
    turn(basis_.right);
    if (turns_left) turn(basis_.left);
    z_[i] = length;
    z_[j] = 0;
    if (j == n_ || sides_[i] != sides_[j]) sides_[i] = kBoth;
  }

  void Run(bool bidiagonal) {
    const int64_t k = Deflate(bidiagonal);
    const Scratch<double> lines(2, n_), vectors(k, k), weights(k, k);
    double *poles = lines[0], *z = lines[1];
    for (int64_t i = 0; i < n_; ++i) {
      poles[i] = d_[order_[i]];
      z[i] = z_[order_[i]];
    }
    std::copy_n(poles, n_, d_);
    if (k > 0) SolveSecular({k, poles, z, bidiagonal}, d_, vectors);
    if (ShouldStop(0)) return;

    std::iota(grouped_, grouped_ + n_, 0);
    std::sort(grouped_, grouped_ + k, [&](int64_t i, int64_t j) {
      return std::tuple(sides_[order_[i]], i) < std::tuple(sides_[order_[j]], j);
    });
    Normalize(vectors, weights);
    Combine(weights, basis_.ends, 1);
    if (basis_.right.rows > 0) Combine(weights, basis_.right, middle_ + 1);
    if (basis_.left.rows == 0) return;
    // A left vector is the matrix times the right one.
    for (int64_t j = 0; j < k; ++j) {
      for (int64_t i = 0; i < k; ++i) vectors[j][i] = i == 0 ? -1 : vectors[j][i] * poles[i];
    }
    Normalize(vectors, weights);
    Combine(weights, basis_.left, middle_ + 1);
  }

 private:
  enum Side : uint8_t { kFirst, kBoth, kSecond };

  // A vector is final if its z is negligible, or can be absorbed by one of the same value. Puts the
  // others first in the order, by their values, and returns their number.
  int64_t Deflate(bool bidiagonal) {
    constexpr double kRounding = 0x1p-52;
    const double length = Eigen::Map<Eigen::VectorXd>(z_, n_).norm();
    const double scale = bidiagonal ? 1 : length;
    const double largest = Eigen::Map<Eigen::VectorXd>(d_, n_).cwiseAbs().maxCoeff();
    const double negligible = 2 * kRounding * std::max({largest, scale * length, kRounding});
    if (bidiagonal && std::abs(z_[middle_]) <= negligible) z_[middle_] = negligible;
    std::iota(order_, order_ + n_, 0);
    std::sort(order_, order_ + n_, [&](int64_t i, int64_t j) {
      return std::tuple(d_[i], i != middle_, i) < std::tuple(d_[j], j != middle_, j);
    });
    int64_t kept = bidiagonal ? 1 : 0;
    for (int64_t at = kept; at < n_; ++at) {
      const int64_t j = order_[at];
      if (scale * std::abs(z_[j]) <= negligible) continue;
      if (kept > 0 && d_[j] - d_[order_[kept - 1]] <= negligible) {
        Absorb(order_[kept - 1], j, /*turns_left=*/kept > 1);
      } else {
        std::swap(order_[kept++], order_[at]);
      }
    }
    return kept;
  }

  // Scales each vector to length 1, and groups its elements by their side.
  void Normalize(const Matrix<double>& vectors, const Matrix<double>& weights) const {
    const int64_t k = vectors.rows;
    for (int64_t j = 0; j < k; ++j) {
      const double factor = 1 / Eigen::Map<Eigen::VectorXd>(vectors[j], k).norm();
      for (int64_t i = 0; i < k; ++i) weights[j][i] = factor * vectors[j][grouped_[i]];
    }
  }

  // Replaces the first rows of x with these combinations, and the rest with the final rows. Those
  // of the first side are zero from column `cut` on, and those of the second before it.
  void Combine(const Matrix<double>& weights, const Matrix<double>& x, int64_t cut) const {
    const int64_t k = weights.rows;
    const Scratch<double> old(n_, x.columns);
    for (int64_t i = 0; i < n_; ++i) std::copy_n(x[order_[grouped_[i]]], x.columns, old[i]);
    for (int64_t i = k; i < n_; ++i) std::copy_n(old[i], x.columns, x[i]);
    const auto count = [&](Side side) {
      return std::count_if(order_, order_ + k, [&](int64_t i) { return sides_[i] == side; });
    };
    const auto multiply = [&](int64_t first, int64_t last, int64_t column, int64_t width) {
      const Matrix<double> to = x.Part(0, column, k, width);
      if (first == last) return to.Fill(0);
      RunGemm<double>(pool_, {k,
                              width,
                              last - first,
                              From(weights.view(), 0, first),
                              From(old.view(), first, column),
                              {to.data, to.stride}});
    };
    multiply(0, k - count(kSecond), 0, cut);
    multiply(count(kFirst), k, cut, x.columns - cut);
  }

  ThreadPool& pool_;
  const int64_t n_, middle_;
  double *const d_, *const z_;
  const Basis basis_;
  const Scratch<int64_t> integers_{3, n_};
  int64_t *const order_ = integers_[0], *const grouped_ = integers_[1],
                 *const sides_ = integers_[2];
};

// Solves parts [first, first + n) of a band.
class Division {
 public:
  Division(ThreadPool& pool, const Band& band, const Matrix<double>& left,
           const Matrix<double>& right)
      : pool_(pool),
        band_(band),
        left_(left),
        right_(right),
        ends_(band.size > kLargestUndivided ? band.size : 0, 2),
        z_(1, ends_.rows) {
    ends_.Fill(0);
  }

  bool Symmetric(int64_t first, int64_t n) {
    double *d = band_.diagonal + first, *e = band_.above + first;
    const Basis basis = BasisOf(first, n, n);
    if (n <= kLargestUndivided) {
      RotatedRows vectors(StartUndivided(basis));
      const bool converged = DiagonalizeSymmetric({d, e, n}, vectors);
      CopyEnds(basis);
      return converged;
    }
    const int64_t half = n / 2;
    const double link = e[half - 1], root = std::sqrt(std::abs(link));
    d[half - 1] -= std::abs(link);
    d[half] -= std::abs(link);
    if (!Symmetric(first, half) || !Symmetric(first + half, n - half)) return false;
    Join(pool_, n, half - 1, root, std::copysign(root, link), d, z_.data, basis)
        .Run(/*bidiagonal=*/false);
    return !ShouldStop(0);
  }

  // A part has n rows, and one more column unless it is the last. That one's element of the
  // diagonal is 0, and its right vector ends in the null space.
  bool Bidiagonal(int64_t first, int64_t n) {
    double *d = band_.diagonal + first, *e = band_.above + first;
    const int64_t columns = std::min(n + 1, band_.size - first);
    const Basis basis = BasisOf(first, n, columns);
    if (n <= kLargestUndivided) {
      RotatedRows left(basis.left), right(StartUndivided(basis));
      const bool converged = DiagonalizeBidiagonal({d, e, columns}, left, right);
      CopyEnds(basis);
      for (int64_t i = 0; i < n; ++i) {
        if (d[i] < 0 && basis.left.rows > 0) Eigen::Map<Eigen::VectorXd>(basis.left[i], n) *= -1;
        d[i] = std::abs(d[i]);
      }
      return converged;
    }
    const int64_t middle = n / 2;
    const double on = std::exchange(d[middle], 0), beside = e[middle];
    if (!Bidiagonal(first, middle) || !Bidiagonal(first + middle + 1, n - middle - 1)) return false;
    Join join(pool_, n, middle, on, beside, d, z_.data, basis);
    if (columns > n) join.Absorb(middle, n, /*turns_left=*/false);
    join.Run(/*bidiagonal=*/true);
    return !ShouldStop(0);
  }

 private:
  Basis BasisOf(int64_t first, int64_t rows, int64_t columns) const {
    return {left_.rows == 0 ? left_ : left_.Part(first, first, rows, rows),
            right_.rows == 0 ? right_ : right_.Part(first, first, columns, columns),
            ends_.Part(first, 0, std::min(columns, ends_.rows), 2)};
  }

  // Returns what the QR iteration is to rotate on the right.
  static Matrix<double> StartUndivided(const Basis& basis) {
    if (basis.right.rows > 0 || basis.ends.rows == 0) return basis.right;
    basis.ends[0][0] = basis.ends[basis.ends.rows - 1][1] = 1;
    return basis.ends;
  }

  static void CopyEnds(const Basis& basis) {
    for (int64_t i = 0; i < std::min(basis.ends.rows, basis.right.rows); ++i) {
      basis.ends[i][0] = basis.right[i][0];
      basis.ends[i][1] = basis.right[i][basis.right.columns - 1];
    }
  }

  ThreadPool& pool_;
  const Band band_;
  const Matrix<double> left_, right_;
  const Scratch<double> ends_, z_;
};

}  // namespace

bool DivideSymmetric(ThreadPool& pool, const Band& band, const Matrix<double>& vectors) {
  return Division(pool, band, {}, vectors).Symmetric(0, band.size);
}

bool DivideBidiagonal(ThreadPool& pool, const Band& band, const Matrix<double>& left,
                      const Matrix<double>& right) {
  return Division(pool, band, left, right).Bidiagonal(0, band.size);
}

}  // namespace ug::cpu::linalg
