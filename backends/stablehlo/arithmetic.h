// StableHLO's constants and elementwise instructions as C++ expressions. Operands broadcast as in
// NumPy, and results come with their facts.

#ifndef UNIGRAD_BACKENDS_STABLEHLO_ARITHMETIC_H_
#define UNIGRAD_BACKENDS_STABLEHLO_ARITHMETIC_H_

#include "backends/stablehlo/builder.h"

namespace ug::hlo {

// `tensor` is on the host.
Value Constant(Builder& builder, const Tensor& tensor);
Fact FactOf(const Tensor& tensor);
// An integer dtype takes the last bits of `number`.
Value Integer(Builder& builder, DType dtype, int64_t number);
Value Filled(Builder& builder, DType dtype, const Dims& dims, double number);
inline Value ScalarLike(const Value& x, double number) {
  return Filled(*x.builder, x.dtype, {}, number);
}
// Counts along `axis`.
Value Iota(Builder& builder, DType dtype, const Dims& dims, int axis);

// An operand: a value, or a number that takes the dtype of the other operand.
struct Term {
  Term(const Value& x) : value(&x) {}
  Term(double x) : number(x) {}

  const Value* value = nullptr;
  double number = 0;
};

// An op of the stablehlo dialect whose result is like its operands.
Value Unary(const char* op, const Value& x);
Value Binary(const char* op, Term x, Term y);
// The same for the chlo dialect, which every consumer expands to StableHLO.
Value Special(const char* op, const Values& operands);

Value operator+(Term x, Term y);
Value operator-(Term x, Term y);
Value operator*(Term x, Term y);
Value operator<(Term x, Term y);
Value operator<=(Term x, Term y);
Value operator&(const Value& x, const Value& y);
Value Equal(Term x, Term y);
Value Not(const Value& x);
Value Select(const Value& condition, Term x, Term y);
Value Maximum(Term x, Term y);
Value Minimum(Term x, Term y);
// A float must be within the range of an integer that it becomes.
Value Convert(const Value& x, DType dtype);
// The same bits as another dtype of their size.
inline Value Bitcast(const Value& x, DType dtype) {
  return x.builder->Emit("bitcast_convert", {x}, dtype, x.dims);
}

inline Value operator-(const Value& x) { return Unary("negate", x); }
inline Value operator/(Term x, Term y) { return Binary("divide", x, y); }
inline Value operator>(Term x, Term y) { return y < x; }
inline Value operator>=(Term x, Term y) { return y <= x; }
inline Value operator|(const Value& x, const Value& y) { return Binary("or", x, y); }
inline Value operator^(const Value& x, const Value& y) { return Binary("xor", x, y); }
inline Value operator>>(Term x, Term y) { return Binary("shift_right_logical", x, y); }
inline Value operator<<(Term x, Term y) { return Binary("shift_left", x, y); }
inline Value IsNan(const Value& x) { return Not(Equal(x, x)); }
inline Value Abs(const Value& x) { return Unary("abs", x); }
inline Value Exp(const Value& x) { return Unary("exponential", x); }
inline Value Log(const Value& x) { return Unary("log", x); }
inline Value Sqrt(const Value& x) { return Unary("sqrt", x); }

}  // namespace ug::hlo

#endif  // UNIGRAD_BACKENDS_STABLEHLO_ARITHMETIC_H_
