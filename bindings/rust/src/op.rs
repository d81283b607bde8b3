//! Running any op by name, and attributes.

use crate::ffi::{self, Owned, c_string, count};
use crate::{DType, Result, Tensor, Tree, current, sys};
use std::marker::PhantomData;
use std::{ptr, slice};

/// The value of an attribute.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum Attr {
    Bool(bool),
    Int(i64),
    Float(f64),
    String(String),
    Type(DType),
    IntList(Vec<i64>),
}

macro_rules! attrs_from {
    ($($kind:ident: $($rust:ty),*;)*) => {$($(
        impl From<$rust> for Attr {
            fn from(value: $rust) -> Self {
                Self::$kind(value.into())
            }
        }
    )*)*};
}

attrs_from! {
    Bool: bool;
    Int: i32, i64;
    Float: f32, f64;
    String: &str, String;
    Type: DType;
    IntList: &[i64], Vec<i64>;
}

impl<const N: usize> From<[i64; N]> for Attr {
    fn from(values: [i64; N]) -> Self {
        Self::IntList(values.into())
    }
}

/// Passes an attribute to the one of six C functions that takes its kind.
macro_rules! pass_attr {
    ($handle:expr, $name:expr, $value:expr, [$bool:ident, $int:ident, $float:ident, $string:ident, $type:ident, $list:ident]) => {{
        let (handle, name) = ($handle, c_string($name)?);
        match $value {
            Attr::Bool(value) => call!($bool(handle, name.as_ptr(), i32::from(*value))),
            Attr::Int(value) => call!($int(handle, name.as_ptr(), *value)),
            Attr::Float(value) => call!($float(handle, name.as_ptr(), *value)),
            Attr::String(value) => call!($string(handle, name.as_ptr(), c_string(value)?.as_ptr())),
            Attr::Type(value) => call!($type(handle, name.as_ptr(), *value as i32)),
            Attr::IntList(list) => {
                call!($list(handle, name.as_ptr(), list.as_ptr(), count(list.len())))
            }
        }
    }};
}

/// An op with attribute values. It reaches custom ops, those of plug-ins, and the inputs and
/// attributes that a function of [`ops`](crate::ops) fixes.
#[derive(Debug)]
pub struct Op {
    handle: Owned<sys::UG_Op>,
}

impl Op {
    /// The op of that type, with its attributes at their defaults.
    pub fn new(op_type: &str) -> Result<Self> {
        Ok(Self { handle: make!(UG_NewOp(c_string(op_type)?.as_ptr()))? })
    }

    /// Sets an attribute. Those such as `T` and `N` are inferred from the inputs.
    pub fn attr(self, name: &str, value: impl Into<Attr>) -> Result<Self> {
        let value = value.into();
        pass_attr!(
            self.handle.as_ptr(),
            name,
            &value,
            [
                UG_SetAttrBool,
                UG_SetAttrInt,
                UG_SetAttrFloat,
                UG_SetAttrString,
                UG_SetAttrType,
                UG_SetAttrIntList
            ]
        )?;
        Ok(self)
    }

    /// Names the node that a trace makes of it.
    pub fn name(self, name: &str) -> Result<Self> {
        call!(UG_SetOpName(self.handle.as_ptr(), c_string(name)?.as_ptr())).and(Ok(self))
    }

    /// Runs it in the current context, and returns its outputs.
    pub fn run(&self, inputs: impl Tree) -> Result<Vec<Tensor>> {
        let inputs = inputs.tensors();
        let (array, length) = (ffi::array(&inputs), count(inputs.len()));
        let capacity = call!(UG_OpNumOutputs(self.handle.as_ptr(), length))?;
        let outputs = ffi::optional_outputs(capacity as usize, |outputs| {
            call!(UG_Execute(
                current::context()?,
                self.handle.as_ptr(),
                array,
                length,
                outputs,
                capacity
            ))
        })?;
        Ok(outputs.into_iter().flatten().collect())
    }
}

/// Room for the outputs that an attribute asks for. The library refuses a number that is absurd,
/// which therefore must not be allocated first.
pub(crate) fn output_count(asked: i64) -> usize {
    asked.clamp(0, get!(UG_GetLimit(sys::UG_LIMIT_OUTPUTS))) as usize
}

/// The attributes of a node, or of a custom op as it runs.
#[derive(Clone, Copy, Debug)]
pub struct Attrs<'a>(*const sys::UG_Op, PhantomData<&'a sys::UG_Op>);

/// Each fails if there is no attribute of that name and kind.
#[allow(missing_docs)]
impl Attrs<'_> {
    /// # Safety
    /// The op outlives the result, unchanged.
    pub(crate) unsafe fn new(op: *const sys::UG_Op) -> Self {
        Self(op, PhantomData)
    }

    pub fn bool(self, name: &str) -> Result<bool> {
        Ok(call!(UG_GetAttrBool(self.0, c_string(name)?.as_ptr()))? != 0)
    }

    pub fn int(self, name: &str) -> Result<i64> {
        call!(UG_GetAttrInt(self.0, c_string(name)?.as_ptr()))
    }

    pub fn float(self, name: &str) -> Result<f64> {
        call!(UG_GetAttrFloat(self.0, c_string(name)?.as_ptr()))
    }

    pub fn dtype(self, name: &str) -> Result<DType> {
        call!(UG_GetAttrType(self.0, c_string(name)?.as_ptr())).map(DType::of)
    }

    pub fn string(self, name: &str) -> Result<String> {
        let text = call!(UG_GetAttrString(self.0, c_string(name)?.as_ptr()))?;
        // SAFETY: the op owns the string.
        Ok(unsafe { ffi::string(text) })
    }

    pub fn int_list(self, name: &str) -> Result<Vec<i64>> {
        let mut values = ptr::null();
        match call!(UG_GetAttrIntList(self.0, c_string(name)?.as_ptr(), &raw mut values))? {
            ..=0 => Ok(Vec::new()),
            // SAFETY: the op owns a list of that length.
            length => Ok(unsafe { slice::from_raw_parts(values, length as usize) }.to_vec()),
        }
    }
}
