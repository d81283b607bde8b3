//! What every call of the C API needs: a status, owned handles, strings and arrays.

use crate::{Code, Error, Result, Tensor, failure, sys};
use std::ffi::{CStr, CString, c_char};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::ptr::{self, NonNull};
use std::slice;

/// Calls a C function whose last parameter is a status, and gives its value as a `Result`.
///
/// This is the crate's one rule for safety, and private to it: each handle in the arguments is
/// borrowed from its owner, and each pointer comes with the length of its own slice.
macro_rules! call {
    ($function:ident($($argument:expr),* $(,)?)) => {{
        let status = $crate::ffi::Status::new()?;
        // SAFETY: by the rule above. The library checks all else.
        let value = unsafe { $crate::sys::$function($($argument,)* status.as_ptr()) };
        status.check().map(|()| value)
    }};
}

/// The same for a function that returns a handle for the caller to own.
macro_rules! make {
    ($($call:tt)*) => {
        // SAFETY: the handle is new, and no scope owns it: the crate works in unscoped contexts.
        call!($($call)*).and_then(|raw| unsafe { $crate::ffi::Owned::new(raw) })
    };
}

/// Calls a C function that reads from a live handle, checks its indices, and cannot fail.
macro_rules! get {
    (string $($call:tt)*) => {{
        let text = get!($($call)*);
        // SAFETY: the library returns NULL or a string that lasts as long as the handle.
        unsafe { $crate::ffi::string(text) }
    }};
    ($function:ident($($argument:expr),*)) => {
        // SAFETY: as for `call!`.
        unsafe { $crate::sys::$function($($argument),*) }
    };
}

/// An enum whose values are constants of the C API.
macro_rules! c_enum {
    ($(#[$meta:meta])* pub enum $name:ident { $($(#[$doc:meta])* $member:ident = $value:ident,)* }) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        #[repr(i32)]
        pub enum $name { $($(#[$doc])* $member = sys::$value,)* }

        impl $name {
            /// The member with this number in the C API.
            pub fn from_raw(value: i32) -> Option<Self> {
                [$(Self::$member),*].into_iter().find(|&member| member as i32 == value)
            }
        }
    };
}

/// A C type whose handles are given back by one function.
pub(crate) trait Handle {
    const DELETE: unsafe extern "C" fn(*mut Self);
}

/// Declares how handles are deleted, and which may be `shared` between threads. All may be sent.
macro_rules! handles {
    ($($name:ident, $delete:ident $(, $shared:ident)?;)*) => {$(
        impl Handle for sys::$name {
            const DELETE: unsafe extern "C" fn(*mut Self) = sys::$delete;
        }
        $(handles!($shared $name);)?
    )*};
    (shared $name:ident) => {
        // SAFETY: the handle's header says that any number of threads may use it.
        unsafe impl Sync for Owned<sys::$name> {}
    };
}

handles! {
    UG_Buffer, UG_DeleteBuffer, shared;
    UG_Cancellation, UG_DeleteCancellation, shared;
    UG_CheckOptions, UG_DeleteCheckOptions;
    UG_CheckReport, UG_DeleteCheckReport, shared;
    UG_Context, UG_DeleteContext;
    UG_ContextOptions, UG_DeleteContextOptions;
    UG_Function, UG_DeleteFunction, shared;
    UG_LoadedModel, UG_DeleteLoadedModel, shared;
    UG_LoopOptions, UG_DeleteLoopOptions;
    UG_Node, UG_DeleteNode, shared;
    UG_Op, UG_DeleteOp;
    UG_OpDefinition, UG_DeleteOpDefinition;
    UG_Optimizer, UG_DeleteOptimizer, shared;
    UG_Results, UG_DeleteResults;
    UG_RunMetadata, UG_DeleteRunMetadata, shared;
    UG_Session, UG_DeleteSession, shared;
    UG_Status, UG_DeleteStatus;
    UG_Tensor, UG_ReleaseTensor, shared;
    UG_TensorFile, UG_DeleteTensorFile, shared;
}

/// One reference to a C object.
#[repr(transparent)]
pub(crate) struct Owned<T: Handle>(NonNull<T>);

// SAFETY: no handle is tied to the thread that made it.
unsafe impl<T: Handle> Send for Owned<T> {}

impl<T: Handle> Owned<T> {
    /// # Safety
    /// `raw` is NULL, or a reference that the caller owns and gives up.
    pub unsafe fn new(raw: *mut T) -> Result<Self> {
        let missing = || Error::new(Code::Internal, "the library returned no value");
        NonNull::new(raw).map(Self).ok_or_else(missing)
    }

    pub fn as_ptr(&self) -> *mut T {
        self.0.as_ptr()
    }
}

impl<T: Handle> Drop for Owned<T> {
    fn drop(&mut self) {
        // SAFETY: the reference is ours, and handles may be deleted in any order.
        unsafe { T::DELETE(self.as_ptr()) }
    }
}

impl<T: Handle> std::fmt::Debug for Owned<T> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.0.fmt(f)
    }
}

pub(crate) type Buffer = Owned<sys::UG_Buffer>;

impl Buffer {
    pub fn bytes(&self) -> &[u8] {
        let (data, size) = (get!(UG_BufferData(self.as_ptr())), get!(UG_BufferSize(self.as_ptr())));
        // SAFETY: the bytes are immutable, never NULL, and last as long as the buffer.
        unsafe { slice::from_raw_parts(data.cast(), size) }
    }

    pub fn text(self) -> String {
        String::from_utf8_lossy(self.bytes()).into_owned()
    }
}

pub(crate) struct Status(Owned<sys::UG_Status>);

impl Status {
    pub fn new() -> Result<Self> {
        let raw = get!(UG_NewStatus());
        // SAFETY: the status is new.
        let status = unsafe { Owned::new(raw) };
        status.map(Self).map_err(|_| Error::new(Code::ResourceExhausted, "out of memory"))
    }

    pub fn as_ptr(&self) -> *mut sys::UG_Status {
        self.0.as_ptr()
    }

    /// Returns the error, or resumes the panic, that failed the status.
    pub fn check(self) -> Result<()> {
        let code = get!(UG_GetCode(self.as_ptr()));
        if code == sys::UG_OK {
            return Ok(());
        }
        let message = get!(string UG_GetMessage(self.as_ptr()));
        let error = failure::recover(Code::from_raw(code).unwrap_or(Code::Unknown), message);
        Err(error.or_errno(get!(UG_GetErrno(self.as_ptr()))))
    }
}

/// # Safety
/// `text` is NULL, which gives an empty string, or ends in a NUL.
pub(crate) unsafe fn string(text: *const c_char) -> String {
    if text.is_null() {
        return String::new();
    }
    // SAFETY: the caller's promise.
    unsafe { CStr::from_ptr(text) }.to_string_lossy().into_owned()
}

pub(crate) fn c_string(text: &str) -> Result<CString> {
    CString::new(text).map_err(|_| Error::invalid(format!("{text:?} holds a NUL")))
}

pub(crate) fn c_path(path: impl AsRef<Path>) -> Result<CString> {
    let path = path.as_ref();
    let text = CString::new(path.as_os_str().as_bytes());
    text.map_err(|_| Error::invalid(format!("{path:?} holds a NUL")))
}

/// An array of C strings.
pub(crate) struct Strings {
    pointers: Vec<*const c_char>,
    _owners: Vec<CString>,
}

impl Strings {
    pub fn new(texts: impl IntoIterator<Item = impl AsRef<str>>) -> Result<Self> {
        let owners: Vec<_> =
            texts.into_iter().map(|s| c_string(s.as_ref())).collect::<Result<_>>()?;
        Ok(Self { pointers: owners.iter().map(|s| s.as_ptr()).collect(), _owners: owners })
    }

    pub fn as_ptr(&self) -> *const *const c_char {
        self.pointers.as_ptr()
    }
}

/// A length as the C API counts. One that is too large becomes -1, which every function refuses.
pub(crate) fn count(length: usize) -> i32 {
    length.try_into().unwrap_or(-1)
}

/// A `Tensor` has the layout of its pointer, so a slice of them is a C array.
pub(crate) fn array(tensors: &[Tensor]) -> *const *mut sys::UG_Tensor {
    tensors.as_ptr().cast()
}

/// Lends `fill` an array of `length` outputs, and takes the tensors that it leaves there.
pub(crate) fn optional_outputs<R>(
    length: usize,
    fill: impl FnOnce(*mut *mut sys::UG_Tensor) -> Result<R>,
) -> Result<Vec<Option<Tensor>>> {
    let mut slots = vec![ptr::null_mut(); length];
    let result = fill(slots.as_mut_ptr());
    // SAFETY: outputs are NULL or the caller's, since the crate works in unscoped contexts.
    let tensors = slots.into_iter().map(|raw| unsafe { Tensor::from_raw(raw) }).collect();
    result.map(|_| tensors)
}

/// The same where all must be there.
pub(crate) fn outputs<R>(
    length: usize,
    fill: impl FnOnce(*mut *mut sys::UG_Tensor) -> Result<R>,
) -> Result<Vec<Tensor>> {
    let absent = |i| Error::invalid(format!("output {i} is absent"));
    let tensors = optional_outputs(length, fill)?.into_iter().enumerate();
    tensors.map(|(i, tensor)| tensor.ok_or_else(|| absent(i))).collect()
}

/// The same for a number of outputs that never changes.
pub(crate) fn fixed_outputs<R, const N: usize>(
    fill: impl FnOnce(*mut *mut sys::UG_Tensor) -> Result<R>,
) -> Result<[Tensor; N]> {
    let tensors = outputs(N, fill)?;
    Ok(std::array::from_fn(|i| tensors[i].clone()))
}
