//! Initial weights, of a float dtype. The same arguments always give the same numbers, so give each
//! weight a seed of its own.
//!
//! The Glorot and He kinds have mean 0, and are for shapes `[..., inputs, outputs]`.

use crate::ffi::count;
use crate::{DType, Result, Tensor, current};

macro_rules! initializers {
    ($($(#[$doc:meta])* $name:ident($($extra:ident),*) = $function:ident;)*) => {$(
        $(#[$doc])*
        pub fn $name(dtype: DType, shape: &[i64], $($extra: f64,)* seed: i64) -> Result<Tensor> {
            let (dims, rank) = (shape.as_ptr(), count(shape.len()));
            make!($function(current::context()?, dtype as i32, dims, rank, $($extra,)* seed)).map(Tensor)
        }
    )*};
}

initializers! {
    /// Even between `low` and `high`.
    uniform(low, high) = UG_InitUniform;
    /// Normal, and not truncated.
    normal(mean, stddev) = UG_InitNormal;
    /// Even, with variance 2 / (fan_in + fan_out), which suits tanh and linear layers.
    glorot_uniform() = UG_InitGlorotUniform;
    /// Normal, with variance 2 / (fan_in + fan_out).
    glorot_normal() = UG_InitGlorotNormal;
    /// Even, with variance 2 / fan_in, which suits relu.
    he_uniform() = UG_InitHeUniform;
    /// Normal, with variance 2 / fan_in.
    he_normal() = UG_InitHeNormal;
}
