//! Element types.

use crate::sys;
use std::fmt;

c_enum! {
    /// The type of a tensor's elements.
    pub enum DType {
        /// `f32`
        Float32 = UG_FLOAT32,
        /// `f64`
        Float64 = UG_FLOAT64,
        /// `i32`
        Int32 = UG_INT32,
        /// `u8`
        Uint8 = UG_UINT8,
        /// `i64`
        Int64 = UG_INT64,
        /// `bool`
        Bool = UG_BOOL,
        /// A scalar that holds a list of tensors.
        Variant = UG_VARIANT,
    }
}

impl DType {
    /// The bytes that one element takes; 0 for a variant.
    pub fn size(self) -> usize {
        get!(UG_DataTypeSize(self as i32))
    }

    /// Whether it is one of the types that have gradients.
    pub fn is_float(self) -> bool {
        matches!(self, Self::Float32 | Self::Float64)
    }

    /// A dtype that a later library has added shows as a variant, whose elements cannot be read.
    pub(crate) fn of(raw: sys::UG_DataType) -> Self {
        Self::from_raw(raw).unwrap_or(Self::Variant)
    }
}

impl fmt::Display for DType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&get!(string UG_DataTypeName(*self as i32)))
    }
}

/// A Rust type that has a [`DType`].
pub trait Element: Copy + Send + Sync + 'static + Sealed {
    /// That dtype.
    const DTYPE: DType;
}

/// Reading elements is sound only for the types below, so no other may be an `Element`.
pub trait Sealed {}

macro_rules! elements {
    ($($rust:ty: $dtype:ident),*) => {$(
        impl Sealed for $rust {}
        impl Element for $rust {
            const DTYPE: DType = DType::$dtype;
        }
    )*};
}

elements!(f32: Float32, f64: Float64, i32: Int32, u8: Uint8, i64: Int64, bool: Bool);
