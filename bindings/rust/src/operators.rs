//! Operands and operators.

use crate::{DType, Element, Result, Tensor, ops};
use std::ops::{Add, BitAnd, BitOr, Div, Mul, Neg, Not, Sub};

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

numbers!(f32: f64::from, f64: f64::from, i32: f64::from, u8: f64::from, i64: |n| n as f64, bool: f64::from);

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
}

macro_rules! logical {
    ($($trait:ident, $method:ident, $op:ident, $left:ty;)*) => {$(
        impl<R: Operand> $trait<R> for $left {
            type Output = Result<Tensor>;
            fn $method(self, right: R) -> Result<Tensor> {
                ops::$op(&self, &right.into_tensor(None)?)
            }
        }
    )*};
}

logical! {
    BitAnd, bitand, logical_and, Tensor;
    BitAnd, bitand, logical_and, &Tensor;
    BitOr, bitor, logical_or, Tensor;
    BitOr, bitor, logical_or, &Tensor;
}

macro_rules! unary {
    ($($trait:ident, $method:ident, $op:ident, $operand:ty;)*) => {$(
        impl $trait for $operand {
            type Output = Result<Tensor>;
            fn $method(self) -> Result<Tensor> {
                ops::$op(&self)
            }
        }
    )*};
}

unary! {
    Neg, neg, neg, Tensor;
    Neg, neg, neg, &Tensor;
    Not, not, logical_not, Tensor;
    Not, not, logical_not, &Tensor;
}
