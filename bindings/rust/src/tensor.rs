//! Making tensors and reading them.

use crate::ffi::{Owned, count};
use crate::{DType, Element, Error, Result, current, failure, ops, sys};
use std::mem::ManuallyDrop;
use std::ptr::NonNull;
use std::{fmt, slice};

/// An immutable, dense, row-major array; or inside a trace, a stand-in for one.
///
/// A clone is another reference to the same tensor, which a tape takes for the same value.
#[repr(transparent)]
pub struct Tensor(pub(crate) Owned<sys::UG_Tensor>);

impl Tensor {
    /// Copies `elements`, which must be as many as `shape` has.
    pub fn new<T: Element>(elements: &[T], shape: &[i64]) -> Result<Self> {
        let (data, bytes) = (elements.as_ptr().cast(), size_of_val(elements));
        let (dims, rank) = (shape.as_ptr(), count(shape.len()));
        make!(UG_NewTensor(current::context()?, T::DTYPE as i32, dims, rank, data, bytes)).map(Self)
    }

    /// A tensor of rank 0.
    pub fn scalar<T: Element>(value: T) -> Result<Self> {
        Self::new(&[value], &[])
    }

    /// A tensor of rank 1.
    pub fn vector<T: Element>(elements: &[T]) -> Result<Self> {
        Self::new(elements, &[elements.len() as i64])
    }

    /// A tensor of rank 2.
    pub fn matrix<T: Element, const N: usize>(rows: &[[T; N]]) -> Result<Self> {
        Self::new(rows.as_flattened(), &[rows.len() as i64, N as i64])
    }

    /// Takes over a `Vec`, `Box<[T]>`, `Arc<[T]>` or any other owner of elements, without copying
    /// them. It is dropped, on any thread, once the library has no more use for them.
    pub fn adopt<T: Element, O>(owner: O, shape: &[i64]) -> Result<Self>
    where
        O: AsRef<[T]> + Send + 'static,
    {
        let (context, status) = (current::context()?, crate::ffi::Status::new()?);
        let owner = Box::into_raw(Box::new(owner));
        // SAFETY: nothing touches the owner again until it is dropped, so the borrow lasts till
        // then. The context is unscoped.
        let tensor = unsafe {
            let elements: &[T] = (*owner).as_ref();
            Owned::new(sys::UG_AdoptTensor(
                context,
                T::DTYPE as i32,
                shape.as_ptr(),
                count(shape.len()),
                elements.as_ptr().cast(),
                size_of_val(elements),
                owner.cast(),
                Some(failure::destroy::<O>),
                status.as_ptr(),
            ))
        };
        status.check().and(tensor).map(Self)
    }

    /// Every element is `value`, which a dtype other than a float must hold exactly.
    pub fn full(dtype: DType, shape: &[i64], value: f64) -> Result<Self> {
        ops::fill(shape, &Self::constant(dtype, value)?)
    }

    /// Every element is 0.
    pub fn zeros(dtype: DType, shape: &[i64]) -> Result<Self> {
        Self::full(dtype, shape, 0.0)
    }

    /// Every element is 1.
    pub fn ones(dtype: DType, shape: &[i64]) -> Result<Self> {
        Self::full(dtype, shape, 1.0)
    }

    pub(crate) fn constant(dtype: DType, value: f64) -> Result<Self> {
        make!(UG_NewScalar(current::context()?, dtype as i32, value)).map(Self)
    }

    /// The type of the elements.
    pub fn dtype(&self) -> DType {
        DType::of(get!(UG_TensorType(self.as_raw())))
    }

    /// The number of axes. Only a trace may not know it.
    pub fn rank(&self) -> Option<usize> {
        get!(UG_TensorRank(self.as_raw())).try_into().ok()
    }

    /// The size of each axis, or -1 where a trace does not know it. Empty if the rank is unknown.
    pub fn shape(&self) -> Vec<i64> {
        let rank = get!(UG_TensorRank(self.as_raw()));
        (0..rank).map(|axis| get!(UG_TensorDim(self.as_raw(), axis))).collect()
    }

    /// The number of elements. Only a trace may not know it.
    pub fn size(&self) -> Option<usize> {
        get!(UG_TensorSize(self.as_raw())).try_into().ok()
    }

    /// Whether it stands for a value in a trace, and so has no elements to read.
    pub fn is_traced(&self) -> bool {
        get!(UG_TensorIsTraced(self.as_raw())) != 0
    }

    /// The name of the device that holds the elements: `/cpu:0` for the host. `None` if traced.
    pub fn device(&self) -> Option<String> {
        Some(get!(string UG_TensorDevice(self.as_raw()))).filter(|name| !name.is_empty())
    }

    /// Borrows the elements, which must be of type `T`.
    pub fn as_slice<T: Element>(&self) -> Result<&[T]> {
        if self.dtype() != T::DTYPE {
            return Err(Error::invalid(format!(
                "the tensor is {}, not {}",
                self.dtype(),
                T::DTYPE
            )));
        }
        let data = call!(UG_TensorData(self.as_raw()))?;
        let Some(size @ 1..) = self.size() else { return Ok(&[]) };
        // SAFETY: the elements are of this type, aligned, and unchanged while `self` lives. Only a
        // bool has bit patterns that are no value, which a file could have put there.
        unsafe {
            let bytes = || slice::from_raw_parts(data.cast::<u8>(), size);
            if T::DTYPE == DType::Bool && bytes().iter().any(|&byte| byte > 1) {
                return Err(Error::invalid("the tensor holds a bool that is neither 0 nor 1"));
            }
            Ok(slice::from_raw_parts(data.cast(), size))
        }
    }

    /// Copies the elements, which must be of type `T`.
    pub fn to_vec<T: Element>(&self) -> Result<Vec<T>> {
        self.as_slice().map(<[T]>::to_vec)
    }

    /// The only element, which must be of type `T`.
    pub fn item<T: Element>(&self) -> Result<T> {
        match self.as_slice()? {
            &[element] => Ok(element),
            _ => Err(Error::invalid(format!(
                "a tensor of shape {:?} is not one element",
                self.shape()
            ))),
        }
    }

    /// The only element, of whatever type, converted.
    pub fn to_f64(&self) -> Result<f64> {
        call!(UG_ReadScalar(self.as_raw()))
    }

    /// Shares the elements, read-only. Whoever ends up with the result calls its deleter.
    pub fn to_dlpack(&self) -> Result<NonNull<sys::DLManagedTensorVersioned>> {
        let managed = call!(UG_TensorToDLPack(self.as_raw()))?;
        NonNull::new(managed).ok_or_else(|| Error::invalid("the tensor cannot be shared"))
    }

    /// Takes over a DLPack tensor in CPU memory. Its deleter is called once, on failure too.
    ///
    /// # Safety
    /// `managed` is valid and the caller's to give, and its elements stay unchanged until then.
    pub unsafe fn from_dlpack(managed: NonNull<sys::DLManagedTensorVersioned>) -> Result<Self> {
        make!(UG_TensorFromDLPack(current::context()?, managed.as_ptr())).map(Self)
    }

    /// The C handle, borrowed.
    pub fn as_raw(&self) -> *mut sys::UG_Tensor {
        self.0.as_ptr()
    }

    /// The C handle, for the caller to release.
    pub fn into_raw(self) -> *mut sys::UG_Tensor {
        ManuallyDrop::new(self).as_raw()
    }

    /// Takes over a reference to a C handle; `None` for NULL.
    ///
    /// # Safety
    /// The reference is the caller's to give.
    pub unsafe fn from_raw(raw: *mut sys::UG_Tensor) -> Option<Self> {
        // SAFETY: the caller's promise.
        unsafe { Owned::new(NonNull::new(raw)?.as_ptr()) }.ok().map(Self)
    }
}

impl Clone for Tensor {
    fn clone(&self) -> Self {
        // SAFETY: the copy of the pointer owns the reference that is added.
        unsafe {
            sys::UG_RetainTensor(self.as_raw());
            std::ptr::read(self)
        }
    }
}

/// Such as `float32[2] [1, 2.5]`. Of a large tensor it shows the ends of each axis.
impl fmt::Display for Tensor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let text = || make!(UG_TensorToString(self.as_raw()));
        f.write_str(&text().map_or_else(|error| format!("<{error}>"), Owned::text))
    }
}

impl fmt::Debug for Tensor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
