//! Methods for the common ops that are not elementwise. Those that are have theirs in `ops`.

use crate::{DType, Error, Operand, Result, Tensor, ops};
use std::ops::{Bound, RangeBounds};

macro_rules! reductions {
    ($($what:literal: $op:ident, $keeping:ident, $all:ident;)*) => {$(
        #[doc = concat!("The ", $what, " along `axes`, which the result lacks.")]
        pub fn $op(&self, axes: &[i64]) -> Result<Tensor> {
            ops::$op(self, axes, false)
        }

        #[doc = concat!("The ", $what, " along `axes`, which have size 1 in the result.")]
        pub fn $keeping(&self, axes: &[i64]) -> Result<Tensor> {
            ops::$op(self, axes, true)
        }

        #[doc = concat!("The ", $what, " of all elements, as a scalar.")]
        pub fn $all(&self) -> Result<Tensor> {
            match self.rank() {
                Some(rank) => self.$op(&Vec::from_iter(0..rank as i64)),
                None => self.reshape(&[-1])?.$op(&[0]),
            }
        }
    )*};
}

/// A negative axis counts from the last.
impl Tensor {
    reductions! {
        "sum": sum, sum_keep_dims, sum_all;
        "mean": mean, mean_keep_dims, mean_all;
        "product": prod, prod_keep_dims, prod_all;
        "maximum": max, max_keep_dims, max_all;
        "minimum": min, min_keep_dims, min_all;
    }

    /// The int64 position of the maximum along `axis`.
    pub fn argmax(&self, axis: i64) -> Result<Tensor> {
        ops::arg_max(self, axis, DType::Int64)
    }

    /// The int64 position of the minimum along `axis`.
    pub fn argmin(&self, axis: i64) -> Result<Tensor> {
        ops::arg_min(self, axis, DType::Int64)
    }

    /// The matrix product over the last two axes. Any axes before those broadcast.
    pub fn matmul(&self, other: &Tensor) -> Result<Tensor> {
        if self.rank() == Some(2) && other.rank() == Some(2) {
            return ops::mat_mul(self, other, false, false);
        }
        ops::batch_mat_mul_v2(self, other, false, false)
    }

    /// `x` times the normal distribution's integral up to `x`.
    pub fn gelu(&self) -> Result<Tensor> {
        ops::gelu(self, false)
    }

    /// The softmax along the last axis.
    pub fn softmax(&self) -> Result<Tensor> {
        ops::softmax(self)
    }

    /// The logarithm of the softmax along the last axis.
    pub fn log_softmax(&self) -> Result<Tensor> {
        ops::log_softmax(self)
    }

    /// The elements in another dtype.
    pub fn cast(&self, dtype: DType) -> Result<Tensor> {
        ops::cast(self, dtype)
    }

    /// The same value, through which no gradient flows.
    pub fn stop_gradient(&self) -> Result<Tensor> {
        ops::stop_gradient(self)
    }

    /// Zeros of the same dtype and shape.
    pub fn zeros_like(&self) -> Result<Tensor> {
        ops::zeros_like(self)
    }

    /// Ones of the same dtype and shape.
    pub fn ones_like(&self) -> Result<Tensor> {
        ops::ones_like(self)
    }

    /// The elements, limited to `low..=high`.
    pub fn clamp(&self, low: impl Operand, high: impl Operand) -> Result<Tensor> {
        ops::clip_by_value(self, low, high)
    }

    /// `then` where this bool tensor is true, and `otherwise` elsewhere.
    pub fn select(&self, then: impl Operand, otherwise: impl Operand) -> Result<Tensor> {
        ops::select_v2(self, then, otherwise)
    }

    /// The same elements in another shape. One size may be -1, to take the rest.
    pub fn reshape(&self, shape: &[i64]) -> Result<Tensor> {
        ops::reshape(self, shape)
    }

    /// Repeats the elements along new axes and those of size 1.
    pub fn broadcast_to(&self, shape: &[i64]) -> Result<Tensor> {
        ops::broadcast_to(self, shape)
    }

    /// Adds an axis of size 1.
    pub fn expand_dims(&self, axis: i64) -> Result<Tensor> {
        ops::expand_dims(self, axis)
    }

    /// Removes an axis of size 1.
    pub fn squeeze(&self, axis: i64) -> Result<Tensor> {
        ops::squeeze(self, &[axis])
    }

    /// Axis `i` of the result is axis `permutation[i]`.
    pub fn transpose(&self, permutation: &[i64]) -> Result<Tensor> {
        ops::transpose(self, permutation)
    }

    /// The transpose of a matrix.
    pub fn t(&self) -> Result<Tensor> {
        self.transpose(&[1, 0])
    }

    /// The slices along `axis` at `indices`, a tensor of integers or one integer.
    pub fn gather(&self, axis: i64, indices: impl Operand) -> Result<Tensor> {
        ops::gather_v2(self, &indices.into_tensor(None)?, axis, 0)
    }

    /// The slice along the first axis at `index`, without that axis. -1 is the last.
    pub fn get(&self, index: i64) -> Result<Tensor> {
        ops::strided_slice(self, &[index], &[index.saturating_add(1)], &[1], 0, 0, 0, 0, 1)
    }

    /// The part within `range` along `axis`. As in NumPy, a negative bound counts from the end, and
    /// one beyond the axis stands for its end.
    pub fn slice(&self, axis: i64, range: impl RangeBounds<i64>) -> Result<Tensor> {
        let after = |index: i64| if index == -1 { i64::MAX } else { index.saturating_add(1) };
        let begin = match range.start_bound() {
            Bound::Included(&index) => index,
            Bound::Excluded(&index) => after(index),
            Bound::Unbounded => 0,
        };
        let end = match range.end_bound() {
            Bound::Included(&index) => after(index),
            Bound::Excluded(&index) => index,
            Bound::Unbounded => i64::MAX,
        };
        const MOST_AXES: i64 = 32;
        let rank = self.rank().map_or(MOST_AXES, |rank| rank as i64);
        if !(-rank..rank).contains(&axis) {
            return Err(Error::invalid(format!(
                "slice: shape {:?} has no axis {axis}",
                self.shape()
            )));
        }
        // A negative axis is counted after an ellipsis, which needs no rank.
        let (length, at, ellipsis) = if axis < 0 { (1 - axis, 1, 1) } else { (axis + 1, axis, 0) };
        let entries =
            |bound, whole| Vec::from_iter((0..length).map(|i| if i == at { bound } else { whole }));
        let (begin, end) = (entries(begin, 0), entries(end, i64::MAX));
        ops::strided_slice(self, &begin, &end, &entries(1, 1), 0, 0, ellipsis, 0, 0)
    }
}
