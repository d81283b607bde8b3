//! Operands and operators.

use crate::{DType, Element, Result, Tensor, ops};
use std::ops::{Add, BitAnd, BitOr, BitXor, Div, Mul, Neg, Not, Shl, Shr, Sub};

/// What an elementwise op takes: a tensor, the result of another op, or a number. A number takes
/// the dtype of the tensor beside it, and is an error if an integer dtype cannot hold it exactly.
pub trait Operand {
    /// The dtype that it imposes on numbers.
    fn imposed_dtype(&self) -> Option<DType>;
    /// The tensor; for a number, of the `imposed` dtype, or else of its own.
    fn into_tensor(self, imposed: Option<DType>) -> Result<Tensor>;
}

impl Operand for Tensor {
    fn imposed_dtype(&self) -> Option<DType> {
        Some(self.dtype())
    }
    fn into_tensor(self, _: Option<DType>) -> Result<Tensor> {
        Ok(self)
    }
}

impl<T: Operand + Clone> Operand for &T {
    fn imposed_dtype(&self) -> Option<DType> {
        T::imposed_dtype(self)
    }
    fn into_tensor(self, imposed: Option<DType>) -> Result<Tensor> {
        T::into_tensor(self.clone(), imposed)
    }
}

impl Operand for Result<Tensor> {
    fn imposed_dtype(&self) -> Option<DType> {
        self.as_ref().ok().map(Tensor::dtype)
    }
    fn into_tensor(self, _: Option<DType>) -> Result<Tensor> {
        self
    }
}

macro_rules! numbers {
    ($($number:ty: $to_f64:expr),*) => {$(
        impl Operand for $number {
            fn imposed_dtype(&self) -> Option<DType> {
                None
            }
            fn into_tensor(self, imposed: Option<DType>) -> Result<Tensor> {
                match imposed {
                    Some(dtype) if dtype != Self::DTYPE => Tensor::constant(dtype, $to_f64(self)),
                    _ => Tensor::scalar(self),
                }
            }
        }
    )*};
}

numbers!(f32: f64::from, f64: f64::from, bool: f64::from);
numbers!(i8: f64::from, i16: f64::from, i32: f64::from, u8: f64::from, u16: f64::from, u32: f64::from);

// An `f64` does not hold every one of these.
macro_rules! long_numbers {
    ($($number:ty: $other:ty),*) => {$(
        impl Operand for $number {
            fn imposed_dtype(&self) -> Option<DType> {
                None
            }
            fn into_tensor(self, imposed: Option<DType>) -> Result<Tensor> {
                match (imposed.unwrap_or(Self::DTYPE), <$other>::try_from(self)) {
                    (dtype, _) if dtype == Self::DTYPE => Tensor::scalar(self),
                    (dtype, Ok(other)) if dtype == <$other>::DTYPE => Tensor::scalar(other),
                    (dtype, _) => Tensor::constant(dtype, self as f64),
                }
            }
        }
    )*};
}

long_numbers!(i64: u64, u64: i64);

// A float literal on the left must have one type to become, so `f32` is not among them.
macro_rules! binary {
    ($($trait:ident, $method:ident, $op:ident;)*) => {$(
        binary!(@ $trait, $method, $op, [R: Operand] Tensor, R);
        binary!(@ $trait, $method, $op, [R: Operand] &Tensor, R);
        binary!(@ $trait, $method, $op, Result<Tensor> => tensor);
        binary!(@ $trait, $method, $op, f64 => tensor);
        binary!(@ $trait, $method, $op, i64 => tensor);
    )*};
    (@ $trait:ident, $method:ident, $op:ident, [$($generic:tt)*] $left:ty, $right:ty) => {
        impl<$($generic)*> $trait<$right> for $left {
            type Output = Result<Tensor>;
            fn $method(self, right: $right) -> Result<Tensor> {
                ops::$op(self, right)
            }
        }
    };
    (@ $trait:ident, $method:ident, $op:ident, $left:ty => tensor) => {
        binary!(@ $trait, $method, $op, [] $left, Tensor);
        binary!(@ $trait, $method, $op, [] $left, &Tensor);
    };
}

binary! {
    Add, add, add_v2;
    Sub, sub, sub;
    Mul, mul, mul;
    Div, div, div;
    Shl, shl, left_shift;
    Shr, shr, right_shift;
}

// These are logical for bools and bitwise for integers, as they are for Rust's own.
macro_rules! logical {
    ($($trait:ident, $method:ident, $on_bools:ident, $on_bits:ident;)*) => {$(
        logical!(@ $trait, $method, $on_bools, $on_bits, Tensor);
        logical!(@ $trait, $method, $on_bools, $on_bits, &Tensor);
    )*};
    (@ $trait:ident, $method:ident, $on_bools:ident, $on_bits:ident, $left:ty) => {
        impl<R: Operand> $trait<R> for $left {
            type Output = Result<Tensor>;
            fn $method(self, right: R) -> Result<Tensor> {
                let left: &Tensor = &self;
                match left.dtype() {
                    DType::Bool => ops::$on_bools(left, &right.into_tensor(None)?),
                    _ => ops::$on_bits(left, right),
                }
            }
        }
    };
}

logical! {
    BitAnd, bitand, logical_and, bitwise_and;
    BitOr, bitor, logical_or, bitwise_or;
    BitXor, bitxor, not_equal, bitwise_xor;
}

fn flipped(x: &Tensor) -> Result<Tensor> {
    if x.dtype() == DType::Bool { ops::logical_not(x) } else { ops::invert(x) }
}

macro_rules! unary {
    ($($trait:ident, $method:ident, $op:path, $operand:ty;)*) => {$(
        impl $trait for $operand {
            type Output = Result<Tensor>;
            fn $method(self) -> Result<Tensor> {
                $op(&self)
            }
        }
    )*};
}

unary! {
    Neg, neg, ops::neg, Tensor;
    Neg, neg, ops::neg, &Tensor;
    Not, not, flipped, Tensor;
    Not, not, flipped, &Tensor;
}
