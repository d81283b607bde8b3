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
        /// [`Float16`]
        Float16 = UG_FLOAT16,
        /// [`Bfloat16`]
        Bfloat16 = UG_BFLOAT16,
        /// [`Complex<f32>`]
        Complex64 = UG_COMPLEX64,
        /// [`Complex<f64>`]
        Complex128 = UG_COMPLEX128,
        /// `i8`
        Int8 = UG_INT8,
        /// `i16`
        Int16 = UG_INT16,
        /// `i32`
        Int32 = UG_INT32,
        /// `i64`
        Int64 = UG_INT64,
        /// `u8`
        Uint8 = UG_UINT8,
        /// `u16`
        Uint16 = UG_UINT16,
        /// `u32`
        Uint32 = UG_UINT32,
        /// `u64`
        Uint64 = UG_UINT64,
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

    /// Whether it is a real float, of any width.
    pub fn is_float(self) -> bool {
        get!(UG_DataTypeIsFloat(self as i32)) != 0
    }

    /// Whether it is one of the two complex types.
    pub fn is_complex(self) -> bool {
        get!(UG_DataTypeIsComplex(self as i32)) != 0
    }

    /// What it becomes in a load with [`Loading::Widened`].
    pub fn widened(self) -> Self {
        Self::of(get!(UG_DataTypeWidened(self as i32)))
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

/// Which dtypes the tensors of a file get.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Loading {
    /// Those that [`DType::widened`] gives.
    #[default]
    Widened,
    /// Those that the file gives.
    AsStored,
}

impl Loading {
    pub(crate) fn flags(self) -> u32 {
        if self == Self::AsStored { sys::UG_LOAD_AS_STORED as u32 } else { 0 }
    }
}

/// The bits of an IEEE 754 half-precision float. To compute with them, cast the tensor.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(transparent)]
pub struct Float16(pub u16);

/// The bits of a brain float, which are the upper half of an `f32`'s.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(transparent)]
pub struct Bfloat16(pub u16);

/// A complex number, laid out as C and the `num-complex` crate lay out theirs.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(C)]
pub struct Complex<T> {
    /// The real part.
    pub re: T,
    /// The imaginary part.
    pub im: T,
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

elements!(f32: Float32, f64: Float64, Float16: Float16, Bfloat16: Bfloat16, bool: Bool);
elements!(Complex<f32>: Complex64, Complex<f64>: Complex128);
elements!(i8: Int8, i16: Int16, i32: Int32, i64: Int64);
elements!(u8: Uint8, u16: Uint16, u32: Uint32, u64: Uint64);
