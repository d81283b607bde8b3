// Operators, and short forms of common ops. All are elementwise and broadcast, comparisons too.

#ifndef UNIGRAD_CPP_OPERATORS_H_
#define UNIGRAD_CPP_OPERATORS_H_

#include <numeric>
#include <vector>

#include "unigrad/cpp/ops.h"

namespace unigrad {

inline Tensor operator+(const Operand& x, const Operand& y) { return AddV2(x, y); }
inline Tensor operator-(const Operand& x, const Operand& y) { return Sub(x, y); }
inline Tensor operator*(const Operand& x, const Operand& y) { return Mul(x, y); }
inline Tensor operator/(const Operand& x, const Operand& y) { return Div(x, y); }
inline Tensor operator-(const Tensor& x) { return Neg(x); }

// These make `x` refer to a new tensor; its copies keep the old one.
inline Tensor& operator+=(Tensor& x, const Operand& y) { return x = x + y; }
inline Tensor& operator-=(Tensor& x, const Operand& y) { return x = x - y; }
inline Tensor& operator*=(Tensor& x, const Operand& y) { return x = x * y; }
inline Tensor& operator/=(Tensor& x, const Operand& y) { return x = x / y; }

inline Tensor operator==(const Operand& x, const Operand& y) { return Equal(x, y); }
inline Tensor operator!=(const Operand& x, const Operand& y) { return NotEqual(x, y); }
inline Tensor operator<(const Operand& x, const Operand& y) { return Less(x, y); }
inline Tensor operator<=(const Operand& x, const Operand& y) { return LessEqual(x, y); }
inline Tensor operator>(const Operand& x, const Operand& y) { return Greater(x, y); }
inline Tensor operator>=(const Operand& x, const Operand& y) { return GreaterEqual(x, y); }

inline Tensor operator&&(const Tensor& x, const Tensor& y) { return LogicalAnd(x, y); }
inline Tensor operator||(const Tensor& x, const Tensor& y) { return LogicalOr(x, y); }
inline Tensor operator!(const Tensor& x) { return LogicalNot(x); }

inline Tensor operator&(const Operand& x, const Operand& y) { return BitwiseAnd(x, y); }
inline Tensor operator|(const Operand& x, const Operand& y) { return BitwiseOr(x, y); }
inline Tensor operator^(const Operand& x, const Operand& y) { return BitwiseXor(x, y); }
inline Tensor operator<<(const Operand& x, const Operand& y) { return LeftShift(x, y); }
inline Tensor operator>>(const Operand& x, const Operand& y) { return RightShift(x, y); }
inline Tensor operator~(const Tensor& x) { return Invert(x); }

namespace detail {

inline Tensor ReduceAll(Tensor (*reduce)(const Tensor&, Ints, bool), const Tensor& x) {
  if (x.defined() && x.rank() < 0) return reduce(Reshape(x, {-1}), {0}, false);
  std::vector<int64_t> axes = x.shape();
  std::iota(axes.begin(), axes.end(), 0);
  return reduce(x, axes, false);
}

}  // namespace detail

// Over all elements, to a scalar.
inline Tensor Sum(const Tensor& x) { return detail::ReduceAll(Sum, x); }
inline Tensor Mean(const Tensor& x) { return detail::ReduceAll(Mean, x); }
inline Tensor Prod(const Tensor& x) { return detail::ReduceAll(Prod, x); }
inline Tensor Max(const Tensor& x) { return detail::ReduceAll(Max, x); }
inline Tensor Min(const Tensor& x) { return detail::ReduceAll(Min, x); }
inline Tensor All(const Tensor& x) { return detail::ReduceAll(All, x); }
inline Tensor Any(const Tensor& x) { return detail::ReduceAll(Any, x); }

// Of a matrix.
inline Tensor Transpose(const Tensor& x) { return Transpose(x, {1, 0}); }

}  // namespace unigrad

#endif  // UNIGRAD_CPP_OPERATORS_H_
