// Arithmetic on values, with the results that our kernels give. It serves the dtypes that compute
// in themselves, and goes round those that ONNX Runtime lacks for an op or gets wrong. Small
// constants are folded.

#ifndef UNIGRAD_FORMATS_ONNX_EXPORT_ARITHMETIC_H_
#define UNIGRAD_FORMATS_ONNX_EXPORT_ARITHMETIC_H_

#include "core/base/reduction.h"
#include "formats/onnx/export/builder.h"

namespace ug::onnx::writing {

// A value, or a number that takes the dtype of the other operand.
struct Term {
  Term(const Value& given) : value(&given) {}
  Term(double given) : number(given) {}

  const Value* value = nullptr;
  double number = 0;
};

Value ScalarLike(const Value& x, double number);
// ONNX's Cast, which wraps integers and leaves open what a float beyond their range becomes.
Value Convert(const Value& x, DType dtype);
// `x` rounded or wrapped to `dtype`, in the dtype that this computes in.
Value Rounded(const Value& x, DType dtype);

Value operator-(const Value& x);
Value operator+(Term x, Term y);
Value operator-(Term x, Term y);
Value operator*(Term x, Term y);
Value operator/(Term x, Term y);  // Integers round towards zero.
Value operator<(Term x, Term y);
Value operator<=(Term x, Term y);
Value operator>(Term x, Term y);
Value operator>=(Term x, Term y);
// Of bools, or of the bits of integers.
Value operator&(Term x, Term y);
Value operator|(Term x, Term y);
Value operator^(Term x, Term y);
// Of uint64.
Value operator<<(Term x, Term y);
Value operator>>(Term x, Term y);

Value Equal(Term x, Term y);
Value Not(const Value& x);
Value Select(const Value& condition, Term yes, Term no);
Value Maximum(Term x, Term y);
Value Minimum(Term x, Term y);

inline Value Abs(const Value& x) { return Emit("Abs", {x}); }
inline Value Exp(const Value& x) { return Emit("Exp", {x}); }
inline Value Log(const Value& x) { return Emit("Log", {x}); }
inline Value Sqrt(const Value& x) { return Emit("Sqrt", {x}); }
inline Value IsNan(const Value& x) { return Emit("IsNaN", {x}, DType::kBool); }

// Numbers in the order of `x`, in a dtype that every op on order takes; and the way back.
Value Ordered(const Value& x);
Value Unordered(const Value& keys, DType dtype);

// What a reduction of no elements gives.
Value NeutralOf(Reduction reduction, const Value& like);
// `axes` is an int64 vector. With none the result is `x`.
Value Reduce(Reduction reduction, const Value& x, const Value& axes, bool keep_dims = false);
Value Reduce(Reduction reduction, const Value& x, int axis, bool keep_dims = false);
// Whether every element of a bool tensor holds, as a scalar.
Value Everywhere(const Value& holds);
// The position of the first NaN, or else of the first extreme.
Value FindExtreme(Reduction reduction, const Value& x, int axis);

}  // namespace ug::onnx::writing

#endif  // UNIGRAD_FORMATS_ONNX_EXPORT_ARITHMETIC_H_
